/* The live program and the learner's figures at one moment. The trainer makes a snapshot
 * and hands it to the loop, which scores from it without a lock. */
#ifndef DETECTOR_SNAPSHOT_H
#define DETECTOR_SNAPSHOT_H

#include "learner/learner.h"
#include "learner/monitor/report.h"

struct snapshot {
    atomic_size_t holders;
    uint64_t seq; /* of the last entry that it reflects */
    struct assessor assessor;
    struct learner_status status;
    struct structure_record structure;
    struct report report;
};

/* It starts with one holder, and the last release frees it. Any thread may hold and release. */
struct snapshot *snapshot_take(const struct learner *learner, uint64_t seq);
struct snapshot *snapshot_hold(struct snapshot *snapshot);
void snapshot_release(struct snapshot *snapshot);

/* One of a snapshot's programs, with its world. It borrows from the snapshot. */
struct service {
    struct assessor assessor;
    uint64_t model;
    const char *stage; /* "learning" until there is a clause, then "provisional"; or "approved" */
};

/* The approved model, unless there is none or the `latest` is wanted. */
struct service snapshot_service(const struct snapshot *snapshot, bool latest);

#endif
