/* Scores a learned program: clauses for the target whose bodies are features, joined by log_odds.
 * With base rate b and matching rows p_1..p_n,
 *     logit(score) = logit(b) + sum of (logit(p_i) - logit(b)).
 * It gives what the general engine gives. It borrows its program and never changes, so threads may
 * share it. */
#ifndef FEATURES_EVALUATOR_H
#define FEATURES_EVALUATOR_H

#include "features/feature.h"
#include "features/types.h"

struct evaluated_clause {
    const struct blp_clause *clause;
    size_t *features;       /* for each column, a position in the evaluator's list */
    const char **spellings; /* for each column, its literal about `this` */
    double *shifts;         /* for each row, its log-odds less the base rate's */
};

struct evaluator {
    /* Otherwise the program has an expert's clauses that need the engine, and they are left out. */
    bool is_whole;
    const struct blp_clause *base;
    double base_log_odds;
    VEC(struct evaluated_clause) clauses; /* but for the base */
    feature_list features;                /* distinct */
    struct expected_type types;           /* of the whole program's data */
    unsigned *accepted;                   /* for each feature that is a field, its types */
    struct arena arena;
};

struct evaluator evaluator_new(const struct blp_program *program);
void evaluator_free(struct evaluator *evaluator);

/* Whether every feature is a field, and is unknown or of a type that the program expects. */
bool evaluator_expects(const struct evaluator *evaluator, const struct blp_term *values);

/* Takes a value for each feature, and gives the row that matched in each clause, or BLP_NO_ROW. NaN
 * if one row is certain that the target is true and another that it is false. */
double evaluator_score(const struct evaluator *evaluator, const struct blp_term *values,
                       size_t *rows);

/* For the rows that a score matched: its log-odds, less what the latest labels add. */
double evaluator_steady(const struct evaluator *evaluator, const size_t *rows);

#endif
