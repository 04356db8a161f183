/* An expert's starting program, as the learner sees it.
 *
 * A clause for the target is open to revision unless it is marked `pinned`, or has a shape that the
 * learner's tables cannot take: a Bayesian parent, or a logical literal outside an aggregate. Open
 * clauses become the learner's own. Everything else is kept as written. */
#ifndef LEARNER_EXPERT_START_H
#define LEARNER_EXPERT_START_H

#include "blp/infer/query.h"
#include "features/background.h"

/* Zero-initialise for none. */
struct start {
    struct background background;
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
/* Parses the start's text followed by `more`. The open clauses are left out, and the kept ones are
 * marked as pinned. */
struct blp_program *start_extend(const struct start *start, const char *more, struct error *error);

/* The target's probability when what was learned adds `shift` to its log-odds. Needs `kept`. */
bool start_score(struct start *start, struct blp_query query, double shift, double *p,
                 struct error *error);

#endif
