/* The live model as a Bayesian Logic Program.
 *
 * Probabilities are rounded so that people can read them, and scores come from the rounded tables:
 * publish_log_odds gives, bit for bit, what the program from publish_program gives. */
#ifndef LEARNER_PUBLISH_PUBLISH_H
#define LEARNER_PUBLISH_PUBLISH_H

#include "blp/program.h"
#include "learner/expert/start.h"
#include "learner/model/model.h"

struct publisher {
    const struct model *model;
    const struct window *window;
    const struct start *start;
    enum table_kind kind;
};

/* What the learner's own clauses give for the window's readings. */
double publish_log_odds(const struct publisher *publisher);
/* With the start's kept clauses. The caller frees it. */
struct blp_program *publish_program(const struct publisher *publisher, double threshold);
/* Four significant digits of the smaller of p and 1 - p. */
double publish_probability(double log_odds);

#endif
