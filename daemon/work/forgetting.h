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
};

/* Fills the reply. Once the erasure is committed, the job also has the new learners. */
void forgetting_run(struct store *store, struct pipeline *pipeline,
                    struct recent_erasures *erasures, struct job *job);
/* Lets go of old names, and finishes an erasure that a crash or a failure cut short. */
void forgetting_tidy(struct store *store, struct pipeline *pipeline,
                     struct recent_erasures *erasures);

/* For what was made from a snapshot of entry `as_of`. */
void erasures_scrub_decision(const struct recent_erasures *erasures, uint64_t as_of,
                             struct decision *decision);
void erasures_scrub_report(const struct recent_erasures *erasures, uint64_t as_of,
                           struct buffer *report);
void erasures_free(struct recent_erasures *erasures);

#endif
