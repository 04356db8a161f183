/* All that the three threads share: a mailbox each, the spool, and a few counters. */
#ifndef DAEMON_WORK_PIPELINE_H
#define DAEMON_WORK_PIPELINE_H

#include <stdatomic.h>
#include <uv.h>

#include "daemon/work/job.h"
#include "storage/spool.h"

struct mailbox {
    uv_mutex_t mutex;
    uv_cond_t arrived;
    struct jobs jobs;
    bool lingering, has_urgent;
    uint64_t taken_at_ns;
    uv_async_t *wakeup; /* the loop's, which cannot wait on a condition */
    /* When the owner last showed progress, or 0 while it waits for work. */
    _Atomic uint64_t busy_since_ns;
};

struct pipeline {
    _Atomic uint32_t refused_batches; /* with examples in them; see struct awaiter */
    struct mailbox loop, writer, trainer;
    struct spool *spool;            /* the writer closes it */
    atomic_size_t learning_backlog; /* bytes accepted and not yet learned */
    atomic_size_t decision_backlog; /* bytes of decisions not yet written */
    _Atomic uint64_t stored_seq;
    _Atomic uint64_t checkpoint_every;
    _Atomic uint64_t database_bytes;
    _Atomic uint64_t newest_item; /* in a gate's outbox, or about to be */
    _Atomic uint64_t unconfirmed_items;
    _Atomic uint64_t last_erasure; /* its seq, if there has been one since the start */
    atomic_uint backups;           /* asked for and not finished */
    atomic_bool decisions_awaited; /* a client waits for their backlog to shrink */
    atomic_bool store_failing, store_damaged;
    atomic_bool checkpoint_lost; /* the latest could not be written */
};

#define WAIT_FOREVER UINT64_MAX

void pipeline_init(struct pipeline *pipeline, uv_async_t *wakeup);
void pipeline_free(struct pipeline *pipeline);
/* In words, which worker has been busy for this long without progress. NULL if neither. */
const char *pipeline_stuck_worker(const struct pipeline *pipeline, uint64_t for_ns);
/* In words, what makes the daemon unhealthy. NULL if nothing does. */
const char *pipeline_problem(const struct pipeline *pipeline);

/* Moves the jobs in, and wakes the owner even if there are none. But see mailbox_linger. */
void mailbox_post(struct mailbox *mailbox, struct jobs *jobs);
void mailbox_post_one(struct mailbox *mailbox, struct job *job);
/* Everything that has arrived, waiting up to `timeout_ns` for the first. */
struct jobs mailbox_take(struct mailbox *mailbox, uint64_t timeout_ns);
/* Lets jobs that can wait gather until `gap_ns` after jobs were last taken. Others end the wait. */
void mailbox_linger(struct mailbox *mailbox, uint64_t gap_ns);
void mailbox_show_progress(struct mailbox *mailbox);

#endif
