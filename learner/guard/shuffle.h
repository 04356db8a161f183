/* The shuffle bet: that values line up with the errors better than if they were dealt to the rows
 * at random. docs/guard.md has the proof. */
#ifndef LEARNER_GUARD_SHUFFLE_H
#define LEARNER_GUARD_SHUFFLE_H

#include "learner/guard/series.h"

/* The logarithm of a factor whose mean is exactly 1, over all ways to deal each thread's groups to
 * its rows. `groups` has a number below `span` for each cell. */
double shuffle_groups(const struct series *series, const uint16_t *groups, size_t span);

/* The same for the best of several groupings, less the price of choosing, so its mean is at most 1.
 */
double shuffle_bet(const struct series *series);

#endif
