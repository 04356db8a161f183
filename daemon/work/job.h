/* A unit of work that travels between the loop, the writer and the learner. The thread whose list
 * it is in owns it. */
#ifndef DAEMON_WORK_JOB_H
#define DAEMON_WORK_JOB_H

#include "daemon/snapshot.h"
#include "storage/history.h"
#include "storage/log.h"
#include "storage/record.h"

enum job_kind {
    /* Requests: loop -> writer -> loop. */
    JOB_LEARN,
    JOB_LABEL,
    JOB_FACTS,
    JOB_READ_MODEL,
    JOB_READ_HISTORY,
    JOB_READ_REPORT, /* its reply has been begun, unless it is for a stored report */
    /* Requests: loop -> writer -> learner -> loop, and so behind everything before them. */
    JOB_SYNC,
    JOB_APPROVAL,

    /* A request: loop -> thread pool -> loop. */
    JOB_INQUIRY,

    JOB_DECISION, /* loop -> writer */
    JOB_SETTINGS, /* loop -> writer */
    JOB_LESSON,   /* writer -> learner: an entry that is on disk */
    JOB_RECORD,   /* learner -> writer */
    JOB_SNAPSHOT, /* learner -> loop */

    JOB_STOP,    /* loop -> writer -> learner */
    JOB_STOPPED, /* learner -> writer -> loop */
};

struct history_request {
    struct history_range range; /* owns its id */
    uint64_t learned;           /* now, for the age of the current structure */
};

struct job {
    struct job *next;
    enum job_kind kind;
    size_t charge; /* bytes counted against a backlog */

    struct slot *slot; /* the place of a request's reply; only the loop looks inside */
    char *tag;
    struct buffer reply;

    enum log_result result;
    struct approval *approval; /* of JOB_APPROVAL, beside its entry */
    union {
        struct entry entry;
        struct decision decision;
        struct record record;
        struct history_request history;
        uint64_t model;
        struct snapshot *snapshot;
    };
};

/* First in, first out. Zero-initialise. */
struct jobs {
    struct job *first, *last;
};

/* Whether it is a request for an entry in the log. */
static inline bool job_teaches(const struct job *job)
{
    return job->kind == JOB_LEARN || job->kind == JOB_LABEL || job->kind == JOB_FACTS;
}

struct job *job_new(enum job_kind kind);
void job_free(struct job *job);

void jobs_push(struct jobs *jobs, struct job *job);
/* NULL when there is none. */
struct job *jobs_pop(struct jobs *jobs);
/* Moves all of `more` to the end. */
void jobs_join(struct jobs *jobs, struct jobs *more);
void jobs_free(struct jobs *jobs);

#endif
