#include "daemon/process.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "config/time.h"
#include "daemon/daemon.h"
#include "daemon/extender.h"
#include "daemon/fleet.h"
#include "daemon/system/journal.h"
#include "daemon/transport/transports.h"

enum { UPKEEP_EVERY_MS = 10000 };
static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

/* A job of the daemon's own that goes round the workers, behind all that was sent before it. */
struct round_trip {
    struct awaiter awaiter; /* first, so that it leads to the rest */
    bool is_over;
};

struct process {
    const struct arguments *arguments;
    struct daemon daemon;
    struct transports transports;
    struct fleet fleet;
    struct extender extender;
    struct round_trip first_sync, stop;
    bool is_stopping;
    uv_signal_t signals[COUNT_OF(SIGNALS)];
    uv_timer_t watchdog, upkeep;
    uv_thread_t writer, trainer;
};

static void on_return(struct awaiter *awaiter, struct buffer *reply)
{
    (void)reply;
    ((struct round_trip *)awaiter)->is_over = true;
}

static void begin_trip(struct server *server, enum job_kind kind, struct round_trip *trip)
{
    trip->awaiter.deliver = on_return;
    server_record_traffic(server);
    server_submit(server, job_new(kind), &trip->awaiter);
    server_post(server);
}

static void run_until_over(uv_loop_t *loop, const struct round_trip *trip)
{
    while (!trip->is_over) {
        uv_run(loop, UV_RUN_ONCE);
    }
}

static void begin_stop(struct process *process)
{
    process->is_stopping = true;
    process->daemon.server.is_serving = false;
    sd_notify(0, "STOPPING=1");
    extender_start(&process->extender, &process->daemon.pipeline);
    listeners_close(&process->transports.socket);
}

static void configure_feeds(struct process *process)
{
    const struct daemon_settings *settings = &process->daemon.settings;
    mqtt_configure(&process->transports.mqtt, &settings->broker, &settings->setup.feeds);
}

static void reload(struct process *process)
{
    struct daemon_settings settings;
    struct error error;
    if (!daemon_settings_read(&settings, process->arguments, &error) ||
        !transports_check_exposure(&process->transports, settings.tokens.count > 0, &error)) {
        daemon_settings_free(&settings);
        journal(JOURNAL_ERROR, "%s; the old settings stay", error.message);
        return;
    }
    daemon_configure(&process->daemon, &settings);
    connections_review_roles(&process->transports.socket);
    if (process->daemon.server.is_serving) {
        configure_feeds(process);
    }
    journal(JOURNAL_NOTICE, "settings reloaded");
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct process *process = handle->data;
    if (process->is_stopping) {
        return;
    }
    if (number != SIGHUP) {
        begin_stop(process);
    } else if (process->daemon.server.is_serving) {
        sd_notify(0, "RELOADING=1");
        reload(process);
        sd_notify(0, "READY=1");
    } else {
        reload(process);
    }
}

static void on_upkeep(uv_timer_t *timer)
{
    struct server *server = timer->data;
    if (server->is_serving) {
        server_record_traffic(server);
        server_request_upkeep(server);
    }
}

/* Silence makes systemd restart the daemon, so a stuck worker must silence the loop too. */
static void on_watchdog(uv_timer_t *timer)
{
    const char *stuck =
        pipeline_stuck_worker(timer->data, uv_timer_get_repeat(timer) * 2 * 1000000);
    if (stuck != NULL) {
        journal(JOURNAL_ERROR, "%s", stuck);
    } else {
        sd_notify(0, "WATCHDOG=1");
    }
}

static void catch_signals(struct process *process)
{
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        process->signals[i].data = process;
        uv_signal_init(&process->daemon.loop, &process->signals[i]);
        uv_signal_start(&process->signals[i], on_signal, SIGNALS[i]);
    }
}

static void repeat(uv_loop_t *loop, uv_timer_t *timer, uv_timer_cb call, void *data,
                   uint64_t gap_ms)
{
    uv_timer_init(loop, timer);
    timer->data = data;
    uv_timer_start(timer, call, gap_ms, gap_ms);
}

static void start_workers(struct process *process)
{
    struct daemon *daemon = &process->daemon;
    repeat(&daemon->loop, &process->upkeep, on_upkeep, &daemon->server, UPKEEP_EVERY_MS);
    uint64_t interval_us = 0;
    if (sd_watchdog_enabled(0, &interval_us) > 0) {
        repeat(&daemon->loop, &process->watchdog, on_watchdog, &daemon->pipeline,
               interval_us / 2000 + 1);
    }
    begin_trip(&daemon->server, JOB_SYNC, &process->first_sync);
    if (uv_thread_create(&process->writer, writer_run, &daemon->writer) != 0 ||
        uv_thread_create(&process->trainer, trainer_run, &daemon->trainer) != 0) {
        journal(JOURNAL_ERROR, "cannot start a thread");
        abort();
    }
}

static bool admit_clients(struct process *process, struct error *error)
{
    struct server *server = &process->daemon.server;
    if (!transports_open(&process->transports, &server->config, error)) {
        begin_stop(process);
        return false;
    }
    server->is_serving = true;
    configure_feeds(process);
    fleet_start(&process->fleet);
    journal(JOURNAL_NOTICE, "ready on %s with %" PRIu64 " examples",
            process->transports.socket.owns_path ? server->config.socket : "systemd's socket",
            server->detectors.items[0].snapshot->status.examples);
    extender_stop(&process->extender);
    sd_notify(0, "READY=1\nSTATUS=Serving");
    return true;
}

static bool serve(struct process *process, struct error *error)
{
    struct daemon *daemon = &process->daemon;
    transports_init(&process->transports, &daemon->server, &daemon->settings.grants,
                    &daemon->settings.tokens);
    start_workers(process);
    run_until_over(&daemon->loop, &process->first_sync);
    bool good = process->is_stopping || admit_clients(process, error);
    while (!process->is_stopping) {
        uv_run(&daemon->loop, UV_RUN_ONCE);
    }
    fleet_stop(&process->fleet);
    begin_trip(&daemon->server, JOB_STOP, &process->stop);
    run_until_over(&daemon->loop, &process->stop);
    uv_thread_join(&process->trainer);
    uv_thread_join(&process->writer);
    transports_close(&process->transports);
    return good;
}

bool process_run(const struct arguments *arguments, struct error *error)
{
    struct process process = {.arguments = arguments};
    if (!daemon_init(&process.daemon, error)) {
        return false;
    }
    extender_start(&process.extender, &process.daemon.pipeline);
    struct daemon_settings settings;
    bool good = daemon_settings_read(&settings, arguments, error);
    if (good) {
        journal_set_level((enum journal_level)settings.setup.common.log_level);
        store_set_up_library(settings.setup.common.database);
        zone_adopt(&settings.setup.common);
        catch_signals(&process);
        good = daemon_open(&process.daemon, &settings, error) &&
               fleet_open(&process.fleet, &process.daemon, error) && serve(&process, error);
    }
    daemon_settings_free(&settings);
    fleet_free(&process.fleet);
    daemon_free(&process.daemon);
    transports_free(&process.transports);
    extender_stop(&process.extender);
    return good;
}
