/* The fast path: a target whose clauses read only inputs of the situation itself, joined by
 * log_odds. With base rate b and matching rows p_1..p_n,
 *     logit(score) = logit(b) + sum of (logit(p_i) - logit(b)).
 * A scorer borrows its program and never changes, so threads may share it. */
#ifndef BLP_SCORER_H
#define BLP_SCORER_H

#include "blp/infer/query.h"
#include "blp/program.h"

struct blp_scorer;

/* The value of the unary input `name` for the situation, or unknown. */
typedef struct blp_term blp_input_reader(const void *situation, const char *name);

/* NULL when the program does not have this shape. */
struct blp_scorer *blp_scorer_new(const struct blp_program *program);
void blp_scorer_free(struct blp_scorer *scorer);

/* NaN if one row is certain that the target is true and another that it is false. */
double blp_scorer_score(const struct blp_scorer *scorer, blp_input_reader *read,
                        const void *situation);

/* Hears of a clause that applied, its row's probability and its share of the log-odds. */
typedef void blp_match_reader(void *context, const struct blp_clause *clause, double probability,
                              double share);
/* The reasons that blp_ask would give, with the base rate first. */
void blp_scorer_explain(const struct blp_scorer *scorer, blp_input_reader *read,
                        const void *situation, blp_match_reader *note, void *context);

#endif
