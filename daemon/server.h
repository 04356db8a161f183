/* The daemon: its loop, its two worker threads, and its life from start to stop. Everything here
 * belongs to the loop's thread, apart from the pipeline and the workers' own state. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "config/arguments.h"
#include "daemon/settings.h"
#include "daemon/work/student.h"
#include "daemon/work/writer.h"

enum server_phase {
    SERVER_STARTING, /* until the settings are in the log and in the snapshot */
    SERVER_RUNNING,
    SERVER_STOPPING, /* the workers are finishing what was accepted */
    SERVER_FLUSHING, /* the last replies are going out */
};

struct server {
    const struct arguments *arguments;
    struct config config;
    struct texts texts; /* as last sent to the log */
    enum server_phase phase;
    bool failed;

    uv_loop_t loop;
    uv_async_t bell;
    uv_idle_t busy; /* active while a connection has had its turn and has more to do */
    uv_timer_t watchdog, last_call;
    uv_signal_t signals[3];
    VEC(uv_pipe_t *) listeners;
    bool owns_socket_path;
    VEC(struct connection *) connections;
    uint64_t refusal_logged_ms;
    char read_buffer[65536];

    struct snapshot *snapshot;
    struct arena request_arena;
    struct jobs for_writer; /* gathered during a turn, so that the writer is woken once */

    struct pipeline pipeline;
    struct writer writer;
    struct student student;
    uv_thread_t writer_thread, student_thread;
};

/* The settings that the command line asks for. */
bool server_read_settings(const struct arguments *arguments, struct config *config,
                          struct error *error);
/* Serves until SIGTERM or SIGINT. */
bool server_run(const struct arguments *arguments, const struct config *config,
                struct error *error);
/* Tells the server that a connection has closed. */
void server_forget(struct server *server, const struct connection *connection);

#endif
