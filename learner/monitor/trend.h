/* The candidates' error rates over the whole history, at evenly spaced points. Zero-initialise. */
#ifndef LEARNER_MONITOR_TREND_H
#define LEARNER_MONITOR_TREND_H

#include "base/archive.h"
#include "learner/monitor/rate.h"

struct trend_point {
    uint64_t examples, candidate;
    struct rate rates[2]; /* false alarms, and missed ones */
};

struct trend {
    VEC(struct trend_point) points;
    uint32_t doublings; /* of the spacing */
};

bool trend_is_due(const struct trend *trend, uint64_t now);
/* When it is full, every other point goes. */
void trend_add(struct trend *trend, struct trend_point point);
void trend_archive(struct archive *archive, struct trend *trend);

#endif
