/* The forget op, on the writer's thread.
 *
 * It rebuilds the learners from the database, takes the entity out of those copies and of every
 * table, and commits both together. Only then do the copies replace the live learners, so a failure
 * or a crash at any point leaves the learners and the database in step. */
#ifndef DAEMON_WORK_FORGETTING_H
#define DAEMON_WORK_FORGETTING_H

#include "daemon/work/pipeline.h"

struct recent_erasure {
    char *name;
    uint64_t seq;
    uint64_t at_ns;
};

/* Scores go on meanwhile, from snapshots that still know the name, so it is remembered for a little
 * while. Zero-initialise. */
struct recent_erasures {
    VEC(struct recent_erasure) list;
    uint64_t last_seq;
    struct jobs unanswered; /* committed, with the name still in free space */
    bool in_spool;          /* a decision that has one of the names went through it */
};

/* Takes over the job, and returns one with the new learners for the trainer. Or else it refuses the
 * job, which stays the caller's, and returns NULL. */
struct job *forgetting_run(struct store *store, struct pipeline *pipeline,
                           struct recent_erasures *erasures, enum fleet_role role, struct job *job);
/* Once the trainer has been sent those: clears the files, and sends the replies after them. While a
 * reader is in the way the replies wait a few seconds for further calls, so the writer does not. */
void forgetting_answer(struct store *store, struct pipeline *pipeline,
                       struct recent_erasures *erasures, bool may_wait);
/* Lets go of old names, and finishes an erasure that a crash or a failure cut short. */
void forgetting_tidy(struct store *store, struct pipeline *pipeline,
                     struct recent_erasures *erasures);
/* After a commit: overwrites the spool's copies of what was scrubbed. */
void forgetting_tidy_spool(struct pipeline *pipeline, struct recent_erasures *erasures);

/* For what was made from a snapshot of entry `as_of`. */
void erasures_scrub_decision(struct recent_erasures *erasures, uint64_t as_of,
                             struct decision *decision);
void erasures_scrub_report(const struct recent_erasures *erasures, uint64_t as_of,
                           struct buffer *report);
void erasures_free(struct recent_erasures *erasures);

#endif
