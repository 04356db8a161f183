/* The live program and the learner's figures at one moment. The trainer makes a snapshot
 * and hands it to the loop, which scores from it without a lock. */
#ifndef DETECTOR_SNAPSHOT_H
#define DETECTOR_SNAPSHOT_H

#include "detector/detector.h"
#include "learner/learner.h"
#include "learner/monitor/report.h"

struct snapshot {
    atomic_size_t holders;
    uint64_t seq; /* of the last entry that it reflects */
    struct frozen *live;
    struct profile *live_profile, *approved_profile; /* the latter is NULL for no model */
    struct recent *recent;
    struct world world;
    feature_list changeable;   /* whose values a decision fixes */
    char *background;          /* the starting program, which those may use; or NULL */
    statistic_list statistics; /* that its models read */
    struct learner_status status;
    struct structure_record structure;
    struct report report;
};

/* It starts with one holder, and the last release frees it. Any thread may hold and release. */
struct snapshot *snapshot_take(const struct detector *detector, uint64_t seq);
struct snapshot *snapshot_hold(struct snapshot *snapshot);
void snapshot_release(struct snapshot *snapshot);

#endif
