/* How well a curve would explain what the program gets wrong, and the curve that would. */
#ifndef LEARNER_FIT_SMOOTH_H
#define LEARNER_FIT_SMOOTH_H

#include "learner/fit/evidence.h"

/* Both take a finding with its split and caution set, and a tally for each outcome of that split.
 */
struct finding smooth_weigh(struct finding finding, const struct tally *tallies);
/* The caller frees the fork. Refreshes the finding. */
struct fork *smooth_fit(struct finding *finding, const struct tally *tallies,
                        struct window *window);

#endif
