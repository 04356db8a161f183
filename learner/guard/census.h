/* The guard's early looks at all the examples so far.
 *
 * A running bet must first learn its table, and cannot see two fields that matter only together. A
 * look stakes a mixture of all tables at once, on each field alone and within the groups of each
 * other field, so no row is spent on training. docs/guard.md has the argument. */
#ifndef LEARNER_GUARD_CENSUS_H
#define LEARNER_GUARD_CENSUS_H

#include "learner/guard/guard.h"

enum { CENSUS_GROUPS = 8 };

/* Rows and anomalies in each group of a field's values. */
struct contingency {
    uint32_t rows[CENSUS_GROUPS], anomalies[CENSUS_GROUPS];
};

/* The logarithm of a factor whose mean is at most 1 when the values are dealt to the rows at
 * random. It bets that the groups' shares of the rarer label are Dirichlet around their shares of
 * the rows, with this concentration. */
double census_factor(const struct contingency *table, double concentration);

/* Takes a look if one is due. */
void census_take(struct guard *guard);

#endif
