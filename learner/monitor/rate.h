/* An error rate with bounds that hold however often one looks (a confidence sequence).
 *
 * A rate p is ruled out once a Beta(1/2, 1/2) mixture has explained the errors 1/delta times better
 * than p does. By Ville's inequality the true rate is ever ruled out with probability at most
 * delta. A CUSUM detector starts the count again when the rate jumps; the k-th count gets delta / k
 * (k + 1). Zero-initialise. */
#ifndef LEARNER_MONITOR_RATE_H
#define LEARNER_MONITOR_RATE_H

#include "base/archive.h"

#define RATE_DELTA 0.05

struct rate {
    double trials, errors; /* weighted */
    uint64_t restarts;
    double rise, fall; /* the detector's sums, in nats */
};

/* A weight w below 1 stands for keeping the trial with chance w. Its likelihood ratio L then counts
 * as L^w, which is at most w L + 1 - w, so the bounds still hold. Returns whether the count has
 * started again. */
bool rate_observe(struct rate *rate, bool error, double weight);
/* Adds a trial whose label has been corrected, or with a negative weight takes one back. */
void rate_amend(struct rate *rate, bool error, double weight);
/* Whether the rate is certainly not `p`. */
bool rate_excludes(const struct rate *rate, double p);
/* The upper bound, or the lower. With no trials they are 1 and 0. */
double rate_bound(const struct rate *rate, bool upper);
/* About how many more trials at this rate would bring the upper bound under `limit`; 0 if none
 * would.
 */
uint64_t rate_trials_needed(const struct rate *rate, double limit);

void rate_archive(struct archive *archive, struct rate *rate);

#endif
