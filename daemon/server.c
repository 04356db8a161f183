#include "daemon/server.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "daemon/connection.h"
#include "daemon/journal.h"
#include "daemon/listener.h"
#include "daemon/settings.h"

/* How long clients that are slow to read may hold up a stop. */
enum { LAST_CALL_MS = 2000 };

bool server_read_settings(const struct arguments *arguments, struct config *config,
                          struct error *error)
{
    struct config_source source = arguments_config_source(arguments);
    const char *socket = arguments_get(arguments, "socket");
    const char *database = arguments_get(arguments, "db");
    bool good = config_load(config, &source, error) &&
                (socket == NULL || config_set(config, "socket", socket, error)) &&
                (database == NULL || config_set(config, "database", database, error));
    free(source.assignments.items);
    return good;
}

static void adopt_settings(struct server *server, const struct config *config)
{
    server->config = *config;
    server->pipeline.checkpoint_every = config->storage.checkpoint_every;
    journal_set_level((enum journal_level)config->log_level);
}

/* Reads the files that the settings name, and logs those that have changed. */
static bool send_texts(struct server *server, const struct config *config, struct error *error)
{
    struct texts texts = {0};
    if (!texts_read(&texts, config, error)) {
        return false;
    }
    for (enum learner_text which = 0; which < TEXT_KINDS; which++) {
        if (strcmp(texts.of[which], server->texts.of[which]) != 0) {
            struct job *job = job_new(JOB_SETTINGS);
            job->entry = entry_for_text(which, texts.of[which]);
            mailbox_post_one(&server->pipeline.writer, job);
        }
    }
    texts_free(&server->texts);
    server->texts = texts;
    return true;
}

static void reload(struct server *server)
{
    struct config config;
    struct error error;
    if (!server_read_settings(server->arguments, &config, &error) ||
        !send_texts(server, &config, &error)) {
        journal(JOURNAL_ERROR, "%s; the old settings stay", error.message);
        return;
    }
    struct buffer fixed = {0};
    config_keep_fixed(&config, &server->config, &fixed);
    if (fixed.length > 0) {
        journal(JOURNAL_WARNING, "a change of %s takes effect only at a restart", fixed.data);
    }
    buffer_free(&fixed);

    struct learner_settings old = settings_for_learner(&server->config);
    struct learner_settings new = settings_for_learner(&config);
    if (!learner_settings_equal(&old, &new)) {
        struct job *job = job_new(JOB_SETTINGS);
        job->entry = entry_for_settings(new);
        mailbox_post_one(&server->pipeline.writer, job);
    }
    adopt_settings(server, &config);
    journal(JOURNAL_NOTICE, "settings reloaded");
}

static void begin_stop(struct server *server)
{
    if (server->phase < SERVER_STOPPING) {
        server->phase = SERVER_STOPPING;
        sd_notify(0, "STOPPING=1");
        listener_close(server);
        mailbox_post_one(&server->pipeline.writer, job_new(JOB_STOP));
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct server *server = handle->loop->data;
    if (number != SIGHUP) {
        begin_stop(server);
    } else if (server->phase == SERVER_RUNNING) {
        sd_notify(0, "RELOADING=1");
        reload(server);
        sd_notify(0, "READY=1");
    } else if (server->phase == SERVER_STARTING) {
        reload(server);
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
            server->snapshot->status.examples);
    sd_notify(0, "READY=1\nSTATUS=Serving");
}

static void on_bell(uv_async_t *bell)
{
    struct server *server = bell->loop->data;
    struct jobs jobs = mailbox_take(&server->pipeline.loop, 0);
    for (struct job *job; (job = jobs_pop(&jobs)) != NULL; job_free(job)) {
        if (job->kind == JOB_SNAPSHOT) {
            struct snapshot *old = server->snapshot;
            server->snapshot = job->snapshot;
            job->snapshot = old;
        } else if (job->kind == JOB_STOPPED) {
            on_workers_stopped(server);
        } else if (job->slot != NULL) {
            slot_fill(job->slot, &job->reply);
        } else {
            on_started(server); /* the server's own sync has come round */
        }
    }
    connections_serve(server);
}

/* Silence makes systemd restart the daemon, so a stuck worker must silence the loop too. */
static void on_watchdog(uv_timer_t *timer)
{
    struct server *server = timer->loop->data;
    uint64_t patience_ns = uv_timer_get_repeat(timer) * 2 * 1000000;
    bool writer_stuck = mailbox_is_stuck(&server->pipeline.writer, patience_ns);
    if (writer_stuck || mailbox_is_stuck(&server->pipeline.learner, patience_ns)) {
        journal(JOURNAL_ERROR, "the %s is making no progress",
                writer_stuck ? "database" : "learner");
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
    uint64_t interval_us = 0;
    if (sd_watchdog_enabled(0, &interval_us) > 0) {
        uint64_t half_ms = interval_us / 2000 + 1;
        uv_timer_start(&server->watchdog, on_watchdog, half_ms, half_ms);
    }
    return status == 0 || FAIL(error, ERROR_IO, "cannot start: %s", uv_strerror(status));
}

static bool start_workers(struct server *server, struct error *error)
{
    struct learner_settings settings = settings_for_learner(&server->config);
    server->student.pipeline = server->writer.pipeline = &server->pipeline;
    server->writer.store = store_open(server->config.database, error);
    if (server->writer.store == NULL) {
        return false;
    }
    if (!student_restore(&server->student, server->writer.store, &settings, error)) {
        return FAIL_AT(error, "%s", server->config.database);
    }
    for (enum learner_text which = 0; which < TEXT_KINDS; which++) {
        server->texts.of[which] = mem_text(learner_text(server->student.learner, which));
    }
    if (!send_texts(server, &server->config, error)) {
        return false;
    }
    server->snapshot = snapshot_take(server->student.learner, server->student.seq);
    mailbox_post_one(&server->pipeline.writer, job_new(JOB_SYNC));
    if (uv_thread_create(&server->writer_thread, writer_run, &server->writer) != 0 ||
        uv_thread_create(&server->student_thread, student_run, &server->student) != 0) {
        journal(JOURNAL_ERROR, "cannot start a thread");
        abort();
    }
    return true;
}

bool server_run(const struct arguments *arguments, const struct config *config, struct error *error)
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
    adopt_settings(server, config);

    bool good = open_loop(server, error) && start_workers(server, error);
    if (!good) {
        uv_walk(&server->loop, close_handle, NULL);
    }
    uv_run(&server->loop, UV_RUN_DEFAULT);
    good = good && !server->failed;

    uv_loop_close(&server->loop);
    store_close(server->writer.store);
    student_free(&server->student);
    snapshot_release(server->snapshot);
    texts_free(&server->texts);
    pipeline_free(&server->pipeline);
    arena_free(&server->request_arena);
    free(server->connections.items);
    free(server);
    return good;
}
