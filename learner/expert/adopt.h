/* Turns a starting program's open clauses into the learner's own tables. */
#ifndef LEARNER_EXPERT_ADOPT_H
#define LEARNER_EXPERT_ADOPT_H

#include "learner/expert/start.h"
#include "learner/model/model.h"

/* The model must have no clauses. */
void adopt_open_clauses(const struct start *start, struct model *model, struct window *window);

#endif
