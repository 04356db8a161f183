#include "daemon/ops/server.h"

#include "daemon/ops/backup.h"
#include "daemon/ops/spooling.h"

#include "daemon/ops/observing.h"
#include "daemon/work/task.h"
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
    server->open_run = NULL;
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

static void take_job(struct server *server, struct job *job)
{
    struct served_detector *detector = served_numbered(&server->detectors, job->detector);
    if (job->kind == JOB_BACKUP) {
        op_backup_resume(server, job);
        return;
    }
    if (job->kind == JOB_SNAPSHOT) {
        server->learned_seq = job->snapshot->seq;
    }
    if (job->kind == JOB_FORGET && job->forget.name != NULL) {
        observing_forgotten(server, job->forget.name);
    }
    if (job->kind == JOB_TASK) {
        task_run(job->task);
    } else if (job->awaiter != NULL) {
        job->awaiter->deliver(job->awaiter, &job->reply);
    } else if (detector != NULL && job->kind == JOB_STRUCTURE) {
        announce_structure(&server->subscribers, detector, &job->record.structure);
    } else if (detector != NULL && job->kind == JOB_SNAPSHOT && detector->has_terms) {
        detector->snapshot->seq = job->snapshot->seq; /* a gate scores by its hub's */
    } else if (detector != NULL && job->kind == JOB_SNAPSHOT) {
        struct snapshot *old = detector->snapshot; /* which the job then releases */
        detector->snapshot = job->snapshot;
        job->snapshot = old;
        served_follow(detector);
        if (old->report.ready != detector->snapshot->report.ready) {
            announce_verdict(&server->subscribers, detector);
        }
        announce_service(&server->subscribers, detector);
    }
    job_free(job);
}

void server_fleet_to_json(const struct server *server, const struct served_detector *detector,
                          bool may_name_ids, struct json *json, const char *key)
{
    if (server->config.fleet.role != FLEET_NONE) {
        fleet_to_json(json, key, &server->fleet,
                      (struct fleet_subject){&server->config, detector->config.name,
                                             detector->number, server->learned_seq,
                                             server->pipeline->unconfirmed_items,
                                             server->pipeline->last_erasure, may_name_ids});
    }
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
    bool good = catalog_secret(store, &server->secret, error) &&
                served_open(&server->detectors, setup, store, roster, seq, error);
    for (size_t i = 0; good && i < server->detectors.count; i++) {
        good = observing_open(&server->detectors.items[i], store, error);
    }
    return good && spooling_recover(server, store, error);
}

void server_configure(struct server *server, const struct setup *setup, struct texts *texts)
{
    /* A sign-in has no socket whose credentials could be read again. */
    if (memcmp(&server->config.roles, &setup->common.roles, sizeof server->config.roles) != 0) {
        signins_end_accounts(&server->signins);
    }
    server->config = setup->common;
    for (size_t i = 0; i < setup->detectors.count; i++) {
        const struct config *config = &setup->detectors.items[i];
        struct served_detector *detector =
            served_find(&server->detectors, config->name, &(struct error){0});
        if (detector != NULL) {
            served_configure(detector, config, &texts[i], &server->for_writer);
            announce_service(&server->subscribers, detector);
        }
    }
    server->pipeline->checkpoint_every = setup->common.storage.checkpoint_every;
    server_request_upkeep(server);
}

void server_request_upkeep(struct server *server)
{
    const struct config *config = &server->config;
    observing_upkeep(server);
    struct job *job = job_new(JOB_UPKEEP);
    job->retention = (struct retention){
        config->storage.keep_entries, config->storage.keep_decisions, config->storage.keep_history,
        config->storage.keep_days, config->storage.keep_megabytes * 1000000};
    jobs_push(&server->for_writer, job);
    server_post(server);
}

void server_free(struct server *server)
{
    served_free(&server->detectors);
    arena_free(&server->request_arena);
    buffer_free(&server->spooled);
    buffer_free(&server->event_record);
    jobs_free(&server->for_writer);
    free(server->signins.items);
    for (size_t i = 0; i < server->being_forgotten.count; i++) {
        free(server->being_forgotten.items[i]);
    }
    free(server->being_forgotten.items);
    free(server->wakers.items);
    free(server->subscribers.items);
    free(server->feeds.items);
    fleet_view_free(&server->fleet);
}
