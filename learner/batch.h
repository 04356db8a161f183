/* Learns from a relational database in one go, with the online learner's features, tables and
 * refinements.
 *
 * Each clause is grown best first on what the clauses before it get wrong, and takes only part of
 * its step. A data set may be too small for the guard, so Bayesian evidence less the penalty
 * decides what enters. */
#ifndef LEARNER_BATCH_H
#define LEARNER_BATCH_H

#include "learner/learner.h"

struct batch_example {
    struct blp_atom atom;
    bool positive;
};

/* The learner has its facts and modes, and no examples. All atoms have one predicate, and both
 * kinds occur. Afterwards learner_program gives the result. */
bool batch_fit(struct learner *learner, const struct batch_example *examples, size_t count,
               struct error *error);

#endif
