/* The live model as a Bayesian Logic Program.
 *
 * Probabilities are rounded so that people can read them, and scores come from the rounded tables:
 * publish_log_odds finds in the trees the rows that publish_program would print, so that a replay
 * need not print a program for each example. The evaluator gives the same, bit for bit. */
#ifndef LEARNER_PUBLISH_PUBLISH_H
#define LEARNER_PUBLISH_PUBLISH_H

#include "blp/program.h"
#include "learner/expert/start.h"
#include "learner/model/model.h"
#include "learner/publish/alarm.h"

/* It borrows. */
struct publisher {
    const struct learner_settings *settings;
    const struct start *start;
    const struct window *window;
    const struct model *model;
    const struct alarm *alarm;
};

/* The clauses with a body that scores come from, an expert's included. */
size_t publish_clause_count(const struct publisher *publisher);

double publish_threshold(const struct publisher *publisher);

/* What the learner's own clauses give for the window's readings. */
double publish_log_odds(const struct publisher *publisher);
/* With the start's kept clauses. The caller frees it. */
struct blp_program *publish_program(const struct publisher *publisher);
/* Four significant digits of the smaller of p and 1 - p. */
double publish_probability(double log_odds);

#endif
