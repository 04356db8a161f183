/* Turns a starting program's open clauses into the learner's own tables. */
#ifndef LEARNER_EXPERT_ADOPT_H
#define LEARNER_EXPERT_ADOPT_H

#include "learner/learner.h"

/* The model must have no clauses. */
void adopt_open_clauses(struct learner *learner);

#endif
