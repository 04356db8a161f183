/* The starting program with the learner's clauses added, their tables empty. */
#ifndef LEARNER_PUBLISH_SKELETON_H
#define LEARNER_PUBLISH_SKELETON_H

#include "learner/publish/publish.h"

/* The caller frees it. NULL only if a damaged checkpoint has spoilt a feature. */
struct blp_program *skeleton_parse(const struct publisher *publisher);

#endif
