/* How far the labels come in episodes, in the order of the stream. */
#ifndef LEARNER_MONITOR_EPISODES_H
#define LEARNER_MONITOR_EPISODES_H

#include "learner/window/window.h"

/* The weight of the labels that come together, or 0 if they may be independent. */
double episode_size(const struct window *window);

#endif
