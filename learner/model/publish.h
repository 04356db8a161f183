/* The live model as a Bayesian Logic Program.
 *
 * Probabilities are rounded so that people can read them, and scores come from the rounded tables:
 * publish_score gives, bit for bit, what the program from publish_program gives. */
#ifndef LEARNER_MODEL_PUBLISH_H
#define LEARNER_MODEL_PUBLISH_H

#include "blp/program.h"
#include "learner/model/model.h"

/* For the window's readings. */
double publish_score(const struct model *model, const struct window *window, enum table_kind kind);
/* The caller frees it. */
struct blp_program *publish_program(const struct model *model, const struct window *window,
                                    enum table_kind kind, double threshold);
/* Four significant digits of the smaller of p and 1 - p. */
double publish_probability(double log_odds);

#endif
