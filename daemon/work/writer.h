/* The thread that owns the database. Whatever arrived while it was committing goes into its next
 * transaction, so one sync to disk serves many requests. */
#ifndef DAEMON_WORK_WRITER_H
#define DAEMON_WORK_WRITER_H

#include "daemon/work/forgetting.h"
#include "daemon/work/pipeline.h"
#include "daemon/work/task.h"

struct writer {
    struct pipeline *pipeline;
    struct store *store;
    enum fleet_role role;
    char *detector_names[MAX_DETECTORS]; /* at a gate, as they are needed */
    struct jobs waiting;                 /* for the next batch */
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
/* For a task: runs `write` in a transaction. It fails while earlier jobs are unwritten, since
 * settings must come before examples. */
bool writer_transact(struct writer *writer, task_function *write, void *context,
                     struct error *error);

/* Once they are on disk: sends the entries to the trainer, and empties the list. */
void writer_send_entries(struct writer *writer, entry_list *entries);

/* A thread's entry point, given a writer: takes turns up to JOB_STOPPED. */
void writer_run(void *context);
/* Closes the store too. */
void writer_free(struct writer *writer);

#endif
