#include "daemon/life.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "daemon/health.h"
#include "daemon/http/http.h"
#include "daemon/journal.h"
#include "daemon/listener.h"
#include "daemon/reload.h"
#include "daemon/socket/connection.h"

/* How long clients that are slow to read may hold up a stop. */
enum { LAST_CALL_MS = 2000 };
enum { CHORES_EVERY_MS = 10000 };
static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

/* A job of the daemon's own that goes round the workers, behind all that was sent before it. */
struct round_trip {
    struct awaiter awaiter; /* first, so that it leads to the rest */
    bool is_over;
};

struct life {
    struct server *server;
    const struct arguments *arguments;
    struct round_trip first_sync, stop;
    uv_signal_t signals[COUNT_OF(SIGNALS)];
    uv_timer_t watchdog, chores, last_call;
    uv_thread_t writer, student;
};

static void on_return(struct awaiter *awaiter, struct buffer *reply)
{
    (void)reply;
    ((struct round_trip *)awaiter)->is_over = true;
}

static void set_out(struct server *server, enum job_kind kind, struct round_trip *trip)
{
    trip->awaiter.deliver = on_return;
    server_record_traffic(server);
    server_submit(server, job_new(kind), &trip->awaiter);
    server_post(server);
}

static void run_until_over(struct server *server, const struct round_trip *trip)
{
    while (!trip->is_over) {
        uv_run(&server->loop, UV_RUN_ONCE);
    }
}

static void begin_stop(struct life *life)
{
    if (life->server->phase < SERVER_STOPPING) {
        life->server->phase = SERVER_STOPPING;
        sd_notify(0, "STOPPING=1");
        listener_close(life->server);
        set_out(life->server, JOB_STOP, &life->stop);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct life *life = handle->data;
    if (number != SIGHUP) {
        begin_stop(life);
    } else if (life->server->phase == SERVER_RUNNING) {
        sd_notify(0, "RELOADING=1");
        reload_orders(life->server, life->arguments);
        sd_notify(0, "READY=1");
    } else if (life->server->phase == SERVER_STARTING) {
        reload_orders(life->server, life->arguments);
    }
}

static void on_chores(uv_timer_t *timer)
{
    struct server *server = timer->loop->data;
    if (server->phase == SERVER_RUNNING) {
        server_record_traffic(server);
        jobs_push(&server->for_writer, job_new(JOB_CHORES));
        server_post(server);
        connections_drop_departed(server);
    }
}

static bool catch_signals(struct life *life, struct error *error)
{
    int status = 0;
    for (size_t i = 0; status == 0 && i < COUNT_OF(SIGNALS); i++) {
        life->signals[i].data = life;
        status = uv_signal_init(&life->server->loop, &life->signals[i]);
        status = status != 0 ? status : uv_signal_start(&life->signals[i], on_signal, SIGNALS[i]);
    }
    return status == 0 || FAIL(error, ERROR_IO, "cannot start: %s", uv_strerror(status));
}

static void start_workers(struct life *life)
{
    struct server *server = life->server;
    uv_timer_init(&server->loop, &life->chores);
    uv_timer_start(&life->chores, on_chores, CHORES_EVERY_MS, CHORES_EVERY_MS);
    uv_timer_init(&server->loop, &life->watchdog);
    health_watch(&life->watchdog, &server->pipeline);
    set_out(server, JOB_SYNC, &life->first_sync);
    if (uv_thread_create(&life->writer, writer_run, &server->writer) != 0 ||
        uv_thread_create(&life->student, student_run, &server->student) != 0) {
        journal(JOURNAL_ERROR, "cannot start a thread");
        abort();
    }
}

static bool admit_clients(struct life *life, struct error *error)
{
    struct server *server = life->server;
    if (!listener_open(server, error)) {
        begin_stop(life);
        return false;
    }
    server->phase = SERVER_RUNNING;
    journal(JOURNAL_NOTICE, "ready on %s with %" PRIu64 " examples",
            server->owns_socket_path ? server->config.socket : "systemd's socket",
            server->detectors.items[0].snapshot->status.examples);
    sd_notify(0, "READY=1\nSTATUS=Serving");
    return true;
}

static void on_last_call(uv_timer_t *timer)
{
    struct server *server = timer->loop->data;
    for (size_t i = server->connections.count; i-- > 0;) {
        connection_close(server->connections.items[i]);
    }
}

static void send_last_replies(struct life *life)
{
    struct server *server = life->server;
    http_close(server);
    server->phase = SERVER_FLUSHING;
    uv_timer_init(&server->loop, &life->last_call);
    uv_timer_start(&life->last_call, on_last_call, LAST_CALL_MS, 0);
    connections_serve(server);
    while (server->connections.count > 0) {
        uv_run(&server->loop, UV_RUN_ONCE);
    }
}

static bool serve(struct life *life, struct error *error)
{
    struct server *server = life->server;
    start_workers(life);
    run_until_over(server, &life->first_sync);
    bool good = server->phase != SERVER_STARTING || admit_clients(life, error);
    run_until_over(server, &life->stop);
    uv_thread_join(&life->student);
    uv_thread_join(&life->writer);
    send_last_replies(life);
    return good;
}

bool life_run(const struct arguments *arguments, struct orders *orders, struct error *error)
{
    journal_set_level((enum journal_level)orders->setup.common.log_level);
    struct life life = {.server = server_new(error), .arguments = arguments};
    if (life.server == NULL) {
        return false;
    }
    bool good = catch_signals(&life, error) && server_open(life.server, orders, error) &&
                serve(&life, error);
    server_free(life.server);
    return good;
}
