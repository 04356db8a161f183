/* What a gate tells its hub about itself. */
#ifndef FLEET_STATUS_H
#define FLEET_STATUS_H

#include "detector/condition.h"

struct gate_detector {
    char *name;
    uint64_t model;
    struct condition condition; /* by the gate's own traffic */
};

struct gate_feed {
    char *name, *state;
    char *problem; /* or NULL */
    bool is_broken;
};

/* Zero-initialise. It owns all that it points to. */
struct gate_status {
    char *release;    /* NULL if the gate has not been heard */
    char *problem;    /* or NULL */
    uint64_t backlog; /* items that the hub has not confirmed */
    uint64_t dropped; /* decisions that retention took from the backlog, ever */
    uint64_t seq;     /* the hub's last entry that its scores reflect */
    VEC(struct gate_detector) detectors;
    VEC(struct gate_feed) feeds;
};

/* Of a detector's faults, it keeps the first few. */
void gate_status_archive(struct archive *archive, struct gate_status *status);

struct gate_status gate_status_copy(struct gate_status *status);

/* NULL if the gate does not serve it. */
const struct gate_detector *gate_status_find(const struct gate_status *status,
                                             const char *detector);

void gate_status_free(struct gate_status *status);

#endif
