/* An expert's starting program, as the learner sees it.
 *
 * A clause for the target is open to revision unless it is marked `pinned`, or has a shape that the
 * learner's tables cannot take: a Bayesian parent, or a logical literal outside an aggregate. Open
 * clauses become the learner's own. Everything else is kept as written. */
#ifndef LEARNER_EXPERT_START_H
#define LEARNER_EXPERT_START_H

#include "base/archive.h"
#include "blp/infer/query.h"

/* Zero-initialise for none. */
struct start {
    char *text;
    struct blp_program *written;
    /* What is kept, and one last clause that stands for everything learned. NULL if no clause for
     * the target is kept. */
    struct blp_program *kept;
    bool adds_up;       /* the target combines by log_odds, so clauses can be added to it */
    bool base_is_fixed; /* every clause without a body is pinned */
    double reference;   /* the log-odds of the first of them, or 0 */
};

/* An empty text gives no start. Messages begin with LINE:COLUMN where there is a place. */
bool start_load(struct start *start, const char *text, struct error *error);
void start_free(struct start *start);

bool start_is_open(const struct start *start, const struct blp_clause *clause);
/* The target, which is anomalous/1 when there is no start. */
struct blp_atom start_head(const struct start *start);
/* The name that learned clauses give to one of its arguments. */
const char *start_variable(size_t arity, size_t position);

/* Appends the target with those variables. */
void start_print_head(struct buffer *out, struct blp_atom head);
/* Parses the start's text followed by `more`. With `without_open`, the open clauses are left out
 * and the kept ones are marked as pinned. */
struct blp_program *start_extend(const struct start *start, const char *more, bool without_open,
                                 struct error *error);

/* The target's probability when what was learned adds `shift` to its log-odds. Needs `kept`. */
bool start_score(struct start *start, struct blp_query query, double shift, double *p,
                 struct error *error);

/* Whether the learner may test a plain field of this name. */
bool start_allows_field(const struct start *start, const char *name);

#endif
