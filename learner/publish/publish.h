/* The live model as a Bayesian Logic Program.
 *
 *  */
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

/* With the start's kept clauses. The caller frees it. */
struct blp_program *publish_program(const struct publisher *publisher);

#endif
