#include "daemon/server.h"

#include "daemon/ops/backup.h"
#include "daemon/reload.h"
#include "daemon/socket/connection.h"
#include "daemon/socket/events.h"
#include "storage/catalog.h"

void server_submit(struct server *server, struct job *job, struct awaiter *awaiter)
{
    job->awaiter = awaiter;
    job->failures_seen = awaiter->failures_seen;
    if (job->kind != JOB_INQUIRY) { /* which is on the thread pool already */
        jobs_push(&server->for_writer, job);
    }
}

void server_post(struct server *server)
{
    if (server->for_writer.first != NULL) {
        mailbox_post(&server->pipeline.writer, &server->for_writer);
    }
}

void server_record_traffic(struct server *server)
{
    for (size_t i = 0; i < server->detectors.count; i++) {
        detector_record_traffic(&server->detectors.items[i], &server->for_writer);
    }
}

/* The job leaves with the old snapshot, and releases it. */
static void adopt_snapshot(struct server *server, struct job *job)
{
    struct detector *detector = detectors_numbered(&server->detectors, job->detector);
    server->learned_seq = job->snapshot->seq;
    if (detector == NULL) {
        return;
    }
    struct snapshot *old = detector->snapshot;
    detector->snapshot = job->snapshot;
    job->snapshot = old;
    if (old->report.ready != detector->snapshot->report.ready) {
        announce_verdict(server, detector);
    }
}

static void note_structure(struct server *server, const struct job *job)
{
    const struct detector *detector = detectors_numbered(&server->detectors, job->detector);
    if (detector != NULL) {
        announce_structure(server, detector, &job->record.structure);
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

static void on_bell(uv_async_t *bell)
{
    struct server *server = bell->loop->data;
    struct jobs jobs = mailbox_take(&server->pipeline.loop, 0);
    for (struct job *job; (job = jobs_pop(&jobs)) != NULL;) {
        take_job(server, job);
    }
    connections_serve(server);
}

struct server *server_new(struct error *error)
{
    struct server *server = mem_alloc(1, sizeof *server);
    int status = uv_loop_init(&server->loop);
    if (status == 0 && (status = uv_async_init(&server->loop, &server->bell, on_bell)) != 0) {
        uv_loop_close(&server->loop);
    }
    if (status != 0) {
        free(server);
        error_set(error, ERROR_IO, "cannot start: %s", uv_strerror(status));
        return NULL;
    }
    server->loop.data = server;
    uv_idle_init(&server->loop, &server->busy);
    pipeline_init(&server->pipeline, &server->bell);
    server->student.pipeline = server->writer.pipeline = &server->pipeline;
    return server;
}

bool server_open(struct server *server, struct orders *orders, struct error *error)
{
    struct student *student = &server->student;
    server->config = orders->setup.common;
    struct store *store = server->writer.store = store_open(server->config.database, error);
    if (store == NULL) {
        return false;
    }
    if (!catalog_secret(store, &server->secret, error) || !student_restore(student, store, error) ||
        !detectors_open(&server->detectors, &orders->setup, store, &student->roster, student->seq,
                        error)) {
        return FAIL_AT(error, "%s", server->config.database);
    }
    server->learned_seq = student->seq;
    op_backup_tidy(&server->config);
    reload_obey(server, orders);
    return true;
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

void server_free(struct server *server)
{
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    writer_free(&server->writer);
    student_free(&server->student);
    detectors_free(&server->detectors);
    free(server->grants.items);
    free(server->tokens.items);
    jobs_free(&server->for_writer);
    pipeline_free(&server->pipeline);
    arena_free(&server->request_arena);
    free(server->connections.items);
    free(server);
}
