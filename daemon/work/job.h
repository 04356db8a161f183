/* A unit of work that travels between the loop, the writer and the trainer. The thread whose list
 * it is in owns it. */
#ifndef DAEMON_WORK_JOB_H
#define DAEMON_WORK_JOB_H

#include "config/config.h"
#include "detector/condition.h"
#include "detector/roster.h"
#include "detector/snapshot.h"
#include "storage/history.h"
#include "storage/log.h"
#include "storage/queue.h"
#include "storage/record.h"
#include "storage/retention.h"
#include "storage/strays.h"
#include "storage/timelines.h"
#include "storage/traffic.h"

enum job_kind {
    /* Requests: loop -> writer -> loop. */
    JOB_LEARN,
    JOB_LABEL,
    JOB_FACTS,
    JOB_READ_MODEL,
    JOB_READ_HISTORY,
    JOB_READ_QUEUE,
    JOB_READ_REPORT,
    JOB_BACKUP, /* and then the thread pool */
    /* Requests: loop -> writer -> trainer -> loop, and so behind everything before them. */
    JOB_SYNC,
    JOB_APPROVAL,
    JOB_FORGET,
    /* A request: loop -> thread pool -> loop. */
    JOB_INFERENCE,
    /* the fleet's thread -> loop or writer; see task.h */
    JOB_TASK,

    /* loop -> writer */
    JOB_DECISION,
    JOB_EVENTS,
    JOB_TIMELINES,
    JOB_TRAFFIC,
    JOB_SETTINGS,
    JOB_UPKEEP, /* with the retention; also writer -> trainer, to ask for a checkpoint */

    JOB_APPLY,      /* writer -> trainer: an entry that is on disk */
    JOB_RECORD,     /* trainer -> writer */
    JOB_CHECKPOINT, /* trainer -> writer */
    JOB_SNAPSHOT,   /* trainer -> loop */
    JOB_STRUCTURE,  /* trainer -> loop, in a record */

    JOB_STOP,    /* loop -> writer -> trainer */
    JOB_STOPPED, /* trainer -> writer -> loop */
    JOB_KINDS,
};

enum job_trait {
    JOB_TEACHES = 1 << 0,    /* a client's entry for the log, which must keep its order */
    JOB_CAN_WAIT = 1 << 1,   /* no client waits for it, so it does not wake a lingering worker */
    JOB_IS_SLOW = 1 << 2,    /* the writer sends its other replies first */
    JOB_IS_WRITTEN = 1 << 3, /* in the transaction of its batch */
};

/* Whoever waits for a job's reply. Only the loop calls it, once; it may take over the buffer. */
struct awaiter {
    void (*deliver)(struct awaiter *awaiter, struct buffer *reply);
    /* The refused batches that its client can know of. If there have been more, the writer refuses
     * its example too, which would otherwise be learned ahead of the repeats. */
    uint32_t failures_seen;
};

struct history_request {
    struct history_range range; /* owns its id */
    uint64_t learned;           /* now, for the age of the current structure */
};

/* What the writer needs to put a report together, and which one is wanted. */
struct report_request {
    struct snapshot *snapshot;
    char detector[DETECTOR_NAME_BYTES];
    bool is_first; /* among the detectors */
    struct condition condition;
    char *fleet; /* as JSON, or NULL */
    double period_s, audit_share;
    enum { REPORT_NOW, REPORT_AT_EXAMPLES, REPORT_OF_APPROVAL } which;
    uint64_t at;
};

struct approval_request {
    struct approval approval;
    struct report_request report;
};

struct forget_request {
    char *name, *database, *backup_folder;
    uint64_t order, order_seq; /* at a gate, those of the hub's order */
    uint64_t deadline_ns;      /* for readers to get out of the way */
    /* Instead, in a job that no client awaits: the learners without the entity, as of `seq`. */
    struct roster *roster;
    uint64_t seq;
};

struct job {
    struct job *next;
    enum job_kind kind;
    uint32_t detector; /* unless its entry, decision or record says */
    size_t charge;     /* bytes counted against a backlog */
    uint64_t as_of;    /* the last entry that the learner had seen when this was made from it */
    uint64_t serial;   /* in the spool, or 0 */
    struct awaiter *awaiter;
    char *tag; /* as JSON, or NULL */
    struct buffer reply;
    enum log_result result;
    uint32_t failures_seen;            /* its awaiter's */
    unsigned char damage_met;          /* how many tries to write it ran into damage */
    struct approval_request *approval; /* beside its entry */
    struct remark remark;              /* likewise, for a label */
    entry_list released;               /* what else went to the log when it was written */
                                       /* Its kind says which. The job owns it. */
    union {
        struct entry entry;
        struct decision decision;
        struct record record;
        struct event_run events;
        struct timelines *timelines;
        struct history_request history;
        struct queue_range queue;
        struct report_request report;
        struct forget_request forget;
        struct traffic traffic;
        struct retention retention;
        uint64_t model;
        uint64_t examples; /* for a sync: those that were learned elsewhere, or 0 */
        char *path;
        struct task *task; /* borrowed */
        struct snapshot *snapshot;
    };
};

/* First in, first out. Zero-initialise. */
struct jobs {
    struct job *first, *last;
};

static inline bool job_is(const struct job *job, enum job_trait trait)
{
    static const unsigned char traits[JOB_KINDS] = {
        [JOB_LEARN] = JOB_IS_WRITTEN | JOB_TEACHES,
        [JOB_LABEL] = JOB_IS_WRITTEN | JOB_TEACHES,
        [JOB_FACTS] = JOB_IS_WRITTEN | JOB_TEACHES,
        [JOB_DECISION] = JOB_IS_WRITTEN | JOB_CAN_WAIT,
        [JOB_EVENTS] = JOB_IS_WRITTEN | JOB_CAN_WAIT,
        [JOB_TIMELINES] = JOB_IS_SLOW,
        [JOB_APPROVAL] = JOB_IS_WRITTEN,
        [JOB_TRAFFIC] = JOB_IS_WRITTEN,
        [JOB_SETTINGS] = JOB_IS_WRITTEN,
        [JOB_RECORD] = JOB_IS_WRITTEN,
        [JOB_APPLY] = JOB_CAN_WAIT,
        [JOB_FORGET] = JOB_IS_SLOW,
        [JOB_TASK] = JOB_IS_SLOW,
        [JOB_CHECKPOINT] = JOB_IS_SLOW,
    };
    return (traits[job->kind] & trait) != 0;
}

struct job *job_new(enum job_kind kind);
void job_free(struct job *job);
/* Replaces the job's reply by an error. */
void job_refuse(struct job *job, const struct error *error);

void jobs_push(struct jobs *jobs, struct job *job);
/* NULL when there is none. */
struct job *jobs_pop(struct jobs *jobs);
/* Moves all of `more` to the end. */
void jobs_join(struct jobs *jobs, struct jobs *more);
void jobs_free(struct jobs *jobs);

#endif
