/* The thread that owns the learners. It takes in entries that are on disk, sends what they produce
 * to the writer, and hands snapshots to the loop. */
#ifndef DAEMON_WORK_TRAINER_H
#define DAEMON_WORK_TRAINER_H

#include "daemon/work/pipeline.h"

struct trainer {
    struct pipeline *pipeline;
    struct roster roster;
    struct arena scratch;
    uint64_t seq; /* of the last entry taken in */
    uint64_t checkpoint_seq;
    uint64_t changed; /* a bit for each detector whose snapshot is out of date */
    uint64_t snapshot_due_ns;
    bool stopped;
};

/* Rebuilds the learners before the threads start. Records go to the writer's mailbox. */
bool trainer_restore(struct trainer *trainer, struct store *store, struct error *error);
/* Takes over one job from its mailbox. */
void trainer_take(struct trainer *trainer, struct job *job);
/* A thread's entry point, given a trainer: takes each job as it comes, up to JOB_STOP. */
void trainer_run(void *context);
void trainer_free(struct trainer *trainer);

#endif
