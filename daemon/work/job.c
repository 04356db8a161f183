#include "daemon/work/job.h"

#include "formats/json/reply.h"

struct job *job_new(enum job_kind kind)
{
    struct job *job = mem_alloc(1, sizeof *job);
    job->kind = kind;
    return job;
}

void job_free(struct job *job)
{
    switch (job->kind) {
    case JOB_LEARN:
    case JOB_LABEL:
    case JOB_FACTS:
    case JOB_APPROVAL:
    case JOB_SETTINGS:
    case JOB_APPLY:
        entry_free(&job->entry);
        break;
    case JOB_READ_HISTORY:
        free((char *)job->history.range.id);
        break;
    case JOB_READ_QUEUE:
        free(job->queue.after_id);
        break;
    case JOB_EVENTS:
        buffer_free(&job->events.records);
        break;
    case JOB_TIMELINES:
        timelines_free(job->timelines);
        break;
    case JOB_DECISION:
        decision_free(&job->decision);
        break;
    case JOB_READ_REPORT:
        snapshot_release(job->report.snapshot);
        condition_free(&job->report.condition);
        free(job->report.fleet);
        break;
    case JOB_BACKUP:
        free(job->path);
        break;
    case JOB_FORGET:
        free(job->forget.name);
        free(job->forget.database);
        free(job->forget.backup_folder);
        if (job->forget.roster != NULL) {
            roster_free(job->forget.roster);
        }
        free(job->forget.roster);
        break;
    case JOB_RECORD:
    case JOB_CHECKPOINT:
    case JOB_STRUCTURE:
        record_free(&job->record);
        break;
    case JOB_SNAPSHOT:
        snapshot_release(job->snapshot);
        break;
    default:
        break;
    }
    if (job->approval != NULL) {
        approval_free(&job->approval->approval);
        snapshot_release(job->approval->report.snapshot);
        condition_free(&job->approval->report.condition);
        free(job->approval->report.fleet);
        free(job->approval);
    }
    entries_free(&job->released);
    remark_free(&job->remark);
    free(job->tag);
    buffer_free(&job->reply);
    free(job);
}

void job_refuse(struct job *job, const struct error *error)
{
    buffer_truncate(&job->reply, 0);
    reply_error(&job->reply, job->tag, error);
}

void jobs_push(struct jobs *jobs, struct job *job)
{
    job->next = NULL;
    jobs_join(jobs, &(struct jobs){job, job});
}

struct job *jobs_pop(struct jobs *jobs)
{
    struct job *job = jobs->first;
    if (job != NULL) {
        jobs->first = job->next;
    }
    return job;
}

void jobs_join(struct jobs *jobs, struct jobs *more)
{
    if (more->first != NULL) {
        *(jobs->first != NULL ? &jobs->last->next : &jobs->first) = more->first;
        jobs->last = more->last;
        *more = (struct jobs){0};
    }
}

void jobs_free(struct jobs *jobs)
{
    for (struct job *job; (job = jobs_pop(jobs)) != NULL;) {
        job_free(job);
    }
}
