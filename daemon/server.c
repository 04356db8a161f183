#include "daemon/server.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "base/text.h"
#include "daemon/connection.h"
#include "daemon/http/http.h"
#include "daemon/journal.h"
#include "daemon/listener.h"
#include "daemon/reload.h"
#include "daemon/settings.h"
#include "daemon/work/backup.h"
#include "storage/catalog.h"

/* How long clients that are slow to read may hold up a stop. */
enum { LAST_CALL_MS = 2000 };

enum { CHORES_EVERY_MS = 10000 };
static const uint64_t UNHEALTHY_AFTER_NS = UINT64_C(60000000000);

struct detector *server_detector(const struct server *server, const char *name, struct error *error)
{
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < server->detectors.count; i++) {
        if (name == NULL || strcmp(server->detectors.items[i].config.name, name) == 0) {
            return &server->detectors.items[i];
        }
    }
    for (size_t i = 0; i < server->detectors.count; i++) {
        nearest_offer(&nearest, server->detectors.items[i].config.name);
    }
    error_set(error, ERROR_BAD_REQUEST, "unknown detector \"%.80s\"; the nearest is \"%s\"", name,
              nearest.best);
    return NULL;
}

/* NULL if the database has it and the settings do not. */
static struct detector *detector_numbered(const struct server *server, uint32_t number)
{
    for (size_t i = 0; i < server->detectors.count; i++) {
        if (server->detectors.items[i].number == number) {
            return &server->detectors.items[i];
        }
    }
    return NULL;
}

void server_submit(struct server *server, struct job *job, struct awaiter *awaiter)
{
    job->awaiter = awaiter;
    job->failures_seen = awaiter->failures_seen;
    if (job->kind != JOB_INQUIRY) {
        jobs_push(&server->for_writer, job);
    }
}

void server_post(struct server *server)
{
    if (server->for_writer.first != NULL) {
        mailbox_post(&server->pipeline.writer, &server->for_writer);
    }
}

/* Records the traffic, and sends the writer this job after it. */
static void post_after_traffic(struct server *server, enum job_kind kind)
{
    for (size_t i = 0; i < server->detectors.count; i++) {
        detector_record_traffic(&server->detectors.items[i], &server->for_writer);
    }
    jobs_push(&server->for_writer, job_new(kind));
    server_post(server);
}

static void on_chores(uv_timer_t *timer)
{
    struct server *server = timer->loop->data;
    if (server->phase == SERVER_RUNNING) {
        post_after_traffic(server, JOB_CHORES);
        connections_drop_departed(server);
    }
}

static void begin_stop(struct server *server)
{
    if (server->phase < SERVER_STOPPING) {
        server->phase = SERVER_STOPPING;
        sd_notify(0, "STOPPING=1");
        listener_close(server);
        post_after_traffic(server, JOB_STOP);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct server *server = handle->loop->data;
    if (number != SIGHUP) {
        begin_stop(server);
    } else if (server->phase == SERVER_RUNNING) {
        sd_notify(0, "RELOADING=1");
        server_reload(server);
        sd_notify(0, "READY=1");
    } else if (server->phase == SERVER_STARTING) {
        server_reload(server);
    }
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void finish_if_flushed(struct server *server)
{
    if (server->phase == SERVER_FLUSHING && server->connections.count == 0) {
        uv_walk(&server->loop, close_handle, NULL);
    }
}

void server_forget(struct server *server, const struct connection *connection)
{
    size_t at = 0;
    while (server->connections.items[at] != connection) {
        at++;
    }
    VEC_REMOVE(&server->connections, at);
    finish_if_flushed(server);
}

static void on_last_call(uv_timer_t *timer)
{
    struct server *server = timer->loop->data;
    for (size_t i = server->connections.count; i-- > 0;) {
        connection_close(server->connections.items[i]);
    }
}

static void on_workers_stopped(struct server *server)
{
    uv_thread_join(&server->student_thread);
    uv_thread_join(&server->writer_thread);
    http_close(server);
    server->phase = SERVER_FLUSHING;
    uv_timer_start(&server->last_call, on_last_call, LAST_CALL_MS, 0);
    finish_if_flushed(server);
}

static void on_started(struct server *server)
{
    struct error error;
    if (server->phase != SERVER_STARTING) {
        return;
    }
    if (!listener_open(server, &error)) {
        journal(JOURNAL_ERROR, "%s", error.message);
        server->failed = true;
        begin_stop(server);
        return;
    }
    server->phase = SERVER_RUNNING;
    journal(JOURNAL_NOTICE, "ready on %s with %" PRIu64 " examples",
            server->owns_socket_path ? server->config.socket : "systemd's socket",
            server->detectors.items[0].snapshot->status.examples);
    sd_notify(0, "READY=1\nSTATUS=Serving");
}

static void take_news(struct server *server, struct job *job)
{
    struct detector *detector = detector_numbered(server, job->detector);
    server->learned_seq = job->kind == JOB_SNAPSHOT ? job->snapshot->seq : server->learned_seq;
    if (detector != NULL && job->kind == JOB_STRUCTURE) {
        announce_structure(server, detector, &job->record.structure);
    } else if (detector != NULL) {
        struct snapshot *old = detector->snapshot;
        detector->snapshot = job->snapshot;
        job->snapshot = old;
        if (old->report.ready != detector->snapshot->report.ready) {
            announce_verdict(server, detector);
        }
    }
}

static void on_bell(uv_async_t *bell)
{
    struct server *server = bell->loop->data;
    struct jobs jobs = mailbox_take(&server->pipeline.loop, 0);
    for (struct job *job; (job = jobs_pop(&jobs)) != NULL;) {
        if (job->kind == JOB_BACKUP) {
            backup_start(server, job);
            continue;
        }
        if (job->kind == JOB_SNAPSHOT || job->kind == JOB_STRUCTURE) {
            take_news(server, job);
        } else if (job->kind == JOB_STOPPED) {
            on_workers_stopped(server);
        } else if (job->awaiter != NULL) {
            job->awaiter->deliver(job->awaiter, &job->reply);
        } else {
            on_started(server); /* the server's own sync has come round */
        }
        job_free(job);
    }
    connections_serve(server);
}

static const char *stuck_worker(const struct server *server, uint64_t patience_ns)
{
    return mailbox_is_stuck(&server->pipeline.writer, patience_ns)
               ? "the database is making no progress"
           : mailbox_is_stuck(&server->pipeline.learner, patience_ns)
               ? "the learner is making no progress"
               : NULL;
}

const char *server_ailment(const struct server *server)
{
    return server->pipeline.store_failing   ? "the database cannot be written"
           : server->pipeline.store_damaged ? "the database is damaged"
                                            : stuck_worker(server, UNHEALTHY_AFTER_NS);
}

/* Silence makes systemd restart the daemon, so a stuck worker must silence the loop too. */
static void on_watchdog(uv_timer_t *timer)
{
    const char *stuck = stuck_worker(timer->loop->data, uv_timer_get_repeat(timer) * 2 * 1000000);
    if (stuck != NULL) {
        journal(JOURNAL_ERROR, "%s", stuck);
    } else {
        sd_notify(0, "WATCHDOG=1");
    }
}

static bool open_loop(struct server *server, struct error *error)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP};
    int status = uv_async_init(&server->loop, &server->bell, on_bell);
    for (size_t i = 0; status == 0 && i < COUNT_OF(numbers); i++) {
        status = uv_signal_init(&server->loop, &server->signals[i]);
        status = status != 0 ? status : uv_signal_start(&server->signals[i], on_signal, numbers[i]);
    }
    uv_idle_init(&server->loop, &server->busy);
    uv_timer_init(&server->loop, &server->last_call);
    uv_timer_init(&server->loop, &server->watchdog);
    uv_timer_init(&server->loop, &server->chores);
    uv_timer_start(&server->chores, on_chores, CHORES_EVERY_MS, CHORES_EVERY_MS);
    uint64_t interval_us = 0;
    if (sd_watchdog_enabled(0, &interval_us) > 0) {
        uint64_t half_ms = interval_us / 2000 + 1;
        uv_timer_start(&server->watchdog, on_watchdog, half_ms, half_ms);
    }
    return status == 0 || FAIL(error, ERROR_IO, "cannot start: %s", uv_strerror(status));
}

static void warn_of_unlisted_detectors(const struct server *server)
{
    for (uint32_t number = 0; number < MAX_DETECTORS; number++) {
        const struct learner *learner = server->student.roster.learners[number];
        struct buffer name = {0};
        struct error unused;
        if (learner != NULL && learner_status(learner).examples > 0 &&
            detector_numbered(server, number) == NULL &&
            catalog_name(server->writer.store, number, &name, &unused)) {
            journal(
                JOURNAL_WARNING,
                "the detector \"%s\" is kept but not served, since the setting detectors lacks it",
                buffer_text(&name));
        }
        buffer_free(&name);
    }
}

static bool open_detectors(struct server *server, const struct setup *setup, struct error *error)
{
    struct store *store = server->writer.store;
    bool good = catalog_secret(store, &server->secret, error) &&
                student_restore(&server->student, store, error);
    for (size_t i = 0; good && i < setup->detectors.count; i++) {
        VEC_PUSH(&server->detectors, (struct detector){0});
        good = detector_open(&server->detectors.items[i], &setup->detectors.items[i], store,
                             &server->student.roster, server->student.seq, error);
    }
    server->learned_seq = server->student.seq;
    return good || FAIL_AT(error, "%s", server->config.database);
}

static bool start_workers(struct server *server, struct orders *orders, struct error *error)
{
    server->student.pipeline = server->writer.pipeline = &server->pipeline;
    server->writer.store = store_open(server->config.database, error);
    if (server->writer.store == NULL || !open_detectors(server, &orders->setup, error)) {
        return false;
    }
    warn_of_unlisted_detectors(server);
    server_obey(server, orders);
    post_after_traffic(server, JOB_SYNC);
    if (uv_thread_create(&server->writer_thread, writer_run, &server->writer) != 0 ||
        uv_thread_create(&server->student_thread, student_run, &server->student) != 0) {
        journal(JOURNAL_ERROR, "cannot start a thread");
        abort();
    }
    return true;
}

bool server_run(const struct arguments *arguments, struct orders *orders, struct error *error)
{
    struct server *server = mem_alloc(1, sizeof *server);
    int status = uv_loop_init(&server->loop);
    if (status != 0) {
        free(server);
        return FAIL(error, ERROR_IO, "cannot start: %s", uv_strerror(status));
    }
    server->loop.data = server;
    server->arguments = arguments;
    pipeline_init(&server->pipeline, &server->bell);
    server->config = orders->setup.common;
    journal_set_level((enum journal_level)server->config.log_level);

    bool good = open_loop(server, error) && start_workers(server, orders, error);
    if (!good) {
        uv_walk(&server->loop, close_handle, NULL);
    }
    uv_run(&server->loop, UV_RUN_DEFAULT);
    good = good && !server->failed;

    uv_loop_close(&server->loop);
    store_close(server->writer.store);
    student_free(&server->student);
    for (size_t i = 0; i < server->detectors.count; i++) {
        detector_free(&server->detectors.items[i]);
    }
    free(server->detectors.items);
    free(server->grants.items);
    free(server->tokens.items);
    jobs_free(&server->for_writer);
    pipeline_free(&server->pipeline);
    arena_free(&server->request_arena);
    free(server->connections.items);
    free(server);
    return good;
}
