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
    uint64_t trials, errors;
    uint64_t restarts;
    double rise, fall; /* the detector's sums, in nats */
};

void rate_observe(struct rate *rate, bool error);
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
