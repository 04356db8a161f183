/* The thread that owns the database. Whatever arrived while it was committing goes into its next
 * transaction, so one sync to disk serves many requests. */
#ifndef DAEMON_WORK_WRITER_H
#define DAEMON_WORK_WRITER_H

#include "daemon/work/forgetting.h"
#include "daemon/work/pipeline.h"

struct writer {
    struct pipeline *pipeline;
    struct store *store;
    struct jobs waiting;   /* for the next batch */
    struct jobs unwritten; /* what has no client to tell, and is tried again after a failure */
    struct jobs for_loop, for_trainer;
    struct recent_erasures erasures;
    struct error refusal; /* of the last batch that had examples and failed */

    struct retention retention;
    uint64_t written_since_trim;
    uint64_t next_checkpoint_request_ns;
    bool must_trim;
    bool stopped;
};

/* One turn: takes over the jobs from its mailbox, commits a batch, and sends those jobs on. */
void writer_take(struct writer *writer, struct jobs arrived);
/* A thread's entry point, given a writer: takes turns up to JOB_STOPPED. */
void writer_run(void *context);
/* Closes the store too. */
void writer_free(struct writer *writer);

#endif
