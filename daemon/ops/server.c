#include "daemon/ops/server.h"

#include "daemon/ops/backup.h"

#include "storage/catalog.h"

void server_submit(struct server *server, struct job *job, struct awaiter *awaiter)
{
    job->awaiter = awaiter;
    job->failures_seen = awaiter->failures_seen;
    if (job->kind != JOB_INFERENCE) { /* which is on the thread pool already */
        jobs_push(&server->for_writer, job);
    }
}

void server_post(struct server *server)
{
    if (server->for_writer.first != NULL) {
        mailbox_post(&server->pipeline->writer, &server->for_writer);
    }
}

void server_record_traffic(struct server *server)
{
    for (size_t i = 0; i < server->detectors.count; i++) {
        served_record_traffic(&server->detectors.items[i], &server->for_writer);
    }
}

/* The job leaves with the old snapshot, and releases it. */
static void adopt_snapshot(struct server *server, struct job *job)
{
    struct served_detector *detector = served_numbered(&server->detectors, job->detector);
    server->learned_seq = job->snapshot->seq;
    if (detector == NULL) {
        return;
    }
    struct snapshot *old = detector->snapshot;
    detector->snapshot = job->snapshot;
    job->snapshot = old;
    if (old->report.ready != detector->snapshot->report.ready) {
        announce_verdict(&server->subscribers, detector);
    }
}

static void note_structure(struct server *server, const struct job *job)
{
    const struct served_detector *detector = served_numbered(&server->detectors, job->detector);
    if (detector != NULL) {
        announce_structure(&server->subscribers, detector, &job->record.structure);
    }
}

static void take_job(struct server *server, struct job *job)
{
    switch (job->kind) {
    case JOB_BACKUP:
        op_backup_resume(server, job);
        return;
    case JOB_SNAPSHOT:
        adopt_snapshot(server, job);
        break;
    case JOB_STRUCTURE:
        note_structure(server, job);
        break;
    default:
        job->awaiter->deliver(job->awaiter, &job->reply);
        break;
    }
    job_free(job);
}

void server_wake(struct server *server)
{
    for (size_t i = 0; i < server->wakers.count; i++) {
        server->wakers.items[i].wake(server->wakers.items[i].context);
    }
}

static void on_wakeup(uv_async_t *wakeup)
{
    struct server *server = wakeup->data;
    struct jobs jobs = mailbox_take(&server->pipeline->loop, 0);
    for (struct job *job; (job = jobs_pop(&jobs)) != NULL;) {
        take_job(server, job);
    }
    server_wake(server);
}

void server_init(struct server *server, uv_loop_t *loop, struct pipeline *pipeline)
{
    *server = (struct server){.loop = loop, .pipeline = pipeline, .wakeup.data = server};
    uv_async_init(loop, &server->wakeup, on_wakeup);
}

bool server_open(struct server *server, const struct setup *setup, struct store *store,
                 const struct roster *roster, uint64_t seq, struct error *error)
{
    server->config = setup->common;
    server->learned_seq = seq;
    if (!catalog_secret(store, &server->secret, error) ||
        !served_open(&server->detectors, setup, store, roster, seq, error)) {
        return false;
    }
    op_backup_tidy(&server->config);
    return true;
}

void server_configure(struct server *server, const struct setup *setup, struct texts *texts)
{
    const struct config *common = &setup->common;
    server->config = *common;
    for (size_t i = 0; i < setup->detectors.count; i++) {
        const struct config *config = &setup->detectors.items[i];
        struct served_detector *detector =
            served_find(&server->detectors, config->name, &(struct error){0});
        if (detector != NULL) {
            served_configure(detector, config, &texts[i], &server->for_writer);
        }
    }
    struct job *job = job_new(JOB_RETENTION);
    job->retention = (struct retention){
        common->storage.keep_entries, common->storage.keep_decisions, common->storage.keep_history,
        common->storage.keep_days, common->storage.keep_megabytes * 1000000};
    jobs_push(&server->for_writer, job);
    server->pipeline->checkpoint_every = common->storage.checkpoint_every;
    server_post(server);
}

void server_free(struct server *server)
{
    served_free(&server->detectors);
    arena_free(&server->request_arena);
    jobs_free(&server->for_writer);
    free(server->wakers.items);
    free(server->subscribers.items);
}
