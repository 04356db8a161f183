#include "daemon/ops/spooling.h"

#include "daemon/system/journal.h"

static void archive_job(struct archive *archive, struct job *job)
{
    archive_u64(archive, &job->as_of);
    decision_archive(archive, &job->decision);
}

static void queue(struct server *server, struct job *job)
{
    const struct decision *decision = &job->decision;
    job->charge = sizeof *job + decision->body.capacity + decision->features.capacity +
                  decision->reasons.capacity;
    server->pipeline->decision_backlog += job->charge;
    jobs_push(&server->for_writer, job);
}

bool spooling_submit(struct server *server, struct job *job)
{
    buffer_truncate(&server->spooled, 0);
    struct archive archive = archive_saver(&server->spooled);
    archive_job(&archive, job);
    job->serial = spool_append(server->pipeline->spool, SPOOL_DECISION, &server->spooled);
    queue(server, job);
    return job->serial != 0;
}

static void archive_run(struct archive *archive, uint32_t *detector, struct event_run *run)
{
    archive_u32(archive, detector);
    archive_u64(archive, &run->first);
    archive_buffer(archive, &run->records);
}

void spooling_submit_event(struct server *server, uint32_t detector, uint64_t number,
                           const struct buffer *record)
{
    buffer_truncate(&server->spooled, 0);
    struct archive archive = archive_saver(&server->spooled);
    archive_run(&archive, &detector, &(struct event_run){number, *record});
    uint64_t serial = spool_append(server->pipeline->spool, SPOOL_EVENT, &server->spooled);
    struct job *job = server->open_run;
    if (job == NULL || job->detector != detector || server->run_end != number) {
        job = server->open_run = job_new(JOB_EVENTS);
        job->detector = detector;
        job->events.first = number;
        jobs_push(&server->for_writer, job);
    }
    buffer_append(&job->events.records, record->data, record->length);
    job->serial = serial != 0 ? serial : job->serial;
    job->charge += record->length;
    server->pipeline->decision_backlog += record->length;
    server->run_end = number + 1;
}

static void take_record(void *jobs, uint64_t serial, enum spool_kind kind, struct archive *record)
{
    struct job *job = job_new(kind == SPOOL_EVENT ? JOB_EVENTS : JOB_DECISION);
    job->serial = serial;
    if (kind == SPOOL_EVENT) {
        archive_run(record, &job->detector, &job->events);
    } else {
        archive_job(record, job);
    }
    if (archive_require(record, kind == SPOOL_EVENT || (kind == SPOOL_DECISION &&
                                                        job->decision.detector < MAX_DETECTORS))) {
        jobs_push(jobs, job);
    } else {
        journal(JOURNAL_WARNING, "a record in the spool is from another release, and is dropped");
        job_free(job);
    }
}

static void resubmit(struct server *server, struct job *job, uint64_t last_erasure)
{
    struct decision *decision = &job->decision;
    /* Its snapshot knew a name that has been erased since, and nothing says any more which. */
    if (job->as_of < last_erasure) {
        buffer_free(&decision->features);
        buffer_free(&decision->reasons);
    }
    struct served_detector *detector = served_numbered(&server->detectors, decision->detector);
    if (detector != NULL) {
        detector->marking = marking_after(decision);
    }
    queue(server, job);
}

static void resubmit_event(struct server *server, struct job *job)
{
    struct served_detector *detector = served_numbered(&server->detectors, job->detector);
    if (detector != NULL) {
        timelines_replay(detector->observer.timelines, job->events.first, &job->events.records);
        detector->unsaved_bytes += job->events.records.length;
    }
    job->charge = job->events.records.length;
    server->pipeline->decision_backlog += job->charge;
    jobs_push(&server->for_writer, job);
}

bool spooling_recover(struct server *server, struct store *store, struct error *error)
{
    struct jobs jobs = {0};
    uint64_t last_erasure = 0;
    server->pipeline->spool = spool_open(store, take_record, &jobs, error);
    const struct job *first = jobs.first;
    while (first != NULL && first->kind != JOB_DECISION) {
        first = first->next;
    }
    bool good = server->pipeline->spool != NULL &&
                (first == NULL || log_last_erasure(store, first->as_of, &last_erasure, error));
    while (good && jobs.first != NULL) {
        struct job *job = jobs_pop(&jobs);
        if (job->kind == JOB_EVENTS) {
            resubmit_event(server, job);
        } else {
            resubmit(server, job, last_erasure);
        }
    }
    jobs_free(&jobs);
    return good;
}
