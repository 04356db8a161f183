/* An error rate with bounds that hold however often one looks (a confidence sequence).
 *
 * To rule out a rate p, bet on each trial at odds that are fair if p is true: a trial of weight w
 * multiplies the wealth by 1 + s w (p - error), for a stake s. The weights undo the choice of what
 * was inspected, so for independent trials the wealth has mean 1, and by Ville's inequality it ever
 * reaches 1/delta with probability at most delta. Several stakes share it. Zero-initialise. */
#ifndef LEARNER_MONITOR_RATE_H
#define LEARNER_MONITOR_RATE_H

#include "base/archive.h"

#define RATE_DELTA 0.05

struct rate {
    double trials, errors; /* weighted */
    /* The part of them whose weight was under 1, and the largest such weight. */
    double light_trials, light_errors, light_weight;
    uint64_t restarts; /* k if it is since the k-th jump, which gets a small part of delta */
    double spread;     /* if over 1, so many trials say only as much as one independent trial */
    uint64_t failures; /* of earlier models; delta is divided by the square of one more */
};

/* With a negative weight it takes a trial back. */
void rate_add(struct rate *rate, bool error, double weight);

/* The trials of both. */
struct rate rate_join(const struct rate *left, const struct rate *right);

/* Whether the rate is certainly not `p`. */
bool rate_excludes(const struct rate *rate, double p);

/* Whether these trials have had more errors than the limit allows, beyond the luck of independent
 * ones. A single bad episode is enough, though it may not lift the lower bound. */
bool rate_has_broken(const struct rate *rate, double limit);

/* The upper bound, or the lower. With no trials they are 1 and 0. */
double rate_bound(const struct rate *rate, bool upper);

/* The chance that the next `trials`, taken together, are over the limit. */
double rate_risk(const struct rate *rate, double trials, double limit);

/* About how many more trials at this rate would bring the upper bound under `limit`; 0 if none
 * would. */
uint64_t rate_trials_needed(const struct rate *rate, double limit);

void rate_archive(struct archive *archive, struct rate *rate);

#endif
