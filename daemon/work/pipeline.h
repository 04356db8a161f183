/* All that the three threads share: a mailbox each, and a few counters. */
#ifndef DAEMON_WORK_PIPELINE_H
#define DAEMON_WORK_PIPELINE_H

#include <stdatomic.h>
#include <uv.h>

#include "daemon/work/job.h"

struct mailbox {
    uv_mutex_t mutex;
    uv_cond_t arrived;
    struct jobs jobs;
    bool napping, has_urgent;
    uint64_t taken_at_ns;
    uv_async_t *bell; /* the loop's, which cannot wait on a condition */
    /* When the owner last showed progress, or 0 while it waits for work. */
    _Atomic uint64_t busy_since_ns;
};

/* Past these, a client that adds to the backlog is not read for a while. */
enum { MAX_LESSON_BACKLOG_BYTES = 8 << 20, EASY_DECISION_BACKLOG_BYTES = 8 << 20 };

struct pipeline {
    _Atomic uint32_t refused_batches; /* see socket/succession.h */
    struct mailbox loop, writer, student;
    atomic_size_t lesson_backlog;   /* bytes accepted and not yet learned */
    atomic_size_t decision_backlog; /* bytes of decisions not yet written */
    _Atomic uint64_t stored_seq;
    _Atomic uint64_t checkpoint_every;
    _Atomic uint64_t database_bytes;
    atomic_uint backups;           /* asked for and not finished */
    atomic_bool decisions_awaited; /* a client waits for their backlog to shrink */
    atomic_bool store_failing, store_damaged;
    atomic_bool checkpoint_lost; /* the latest could not be written */
};

#define WAIT_FOREVER UINT64_MAX

void pipeline_init(struct pipeline *pipeline, uv_async_t *bell);
void pipeline_free(struct pipeline *pipeline);

/* Moves the jobs in, and wakes the owner even if there are none. But see mailbox_nap. */
void mailbox_post(struct mailbox *mailbox, struct jobs *jobs);
void mailbox_post_one(struct mailbox *mailbox, struct job *job);
/* Everything that has arrived, waiting up to `timeout_ns` for the first. */
struct jobs mailbox_take(struct mailbox *mailbox, uint64_t timeout_ns);
/* Lets jobs that can wait gather until `gap_ns` after jobs were last taken. Any other ends the nap.
 */
void mailbox_nap(struct mailbox *mailbox, uint64_t gap_ns);
void mailbox_show_progress(struct mailbox *mailbox);
/* Whether the owner has been busy for this long without progress. */
bool mailbox_is_stuck(const struct mailbox *mailbox, uint64_t for_ns);

#endif
