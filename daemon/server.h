/* The daemon: its loop, its two worker threads, and its life from start to stop. Everything here
 * belongs to the loop's thread, apart from the pipeline and the workers' own state. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include <uv.h>

#include "daemon/detector.h"
#include "daemon/orders.h"
#include "daemon/work/student.h"
#include "daemon/work/writer.h"

enum server_phase {
    SERVER_STARTING, /* until the settings are in the log and in the snapshots */
    SERVER_RUNNING,
    SERVER_STOPPING, /* the workers are finishing what was accepted */
    SERVER_FLUSHING, /* the last replies are going out */
};

struct server {
    const struct arguments *arguments;
    struct config config; /* what the detectors have in common */
    grants grants;
    tokens tokens;
    enum server_phase phase;
    bool failed;

    uv_loop_t loop;
    uv_async_t bell;
    uv_idle_t busy; /* active while a connection has had its turn and has more to do */
    uv_timer_t watchdog, chores, last_call;
    uv_signal_t signals[3];

    VEC(uv_pipe_t *) listeners;
    bool owns_socket_path;
    struct http *http; /* NULL if it is off */
    VEC(struct connection *) connections;
    size_t subscribers;
    size_t unsent_bytes; /* replies and events, over all the connections */
    uint64_t refusal_logged_ms;
    char read_buffer[65536];

    VEC(struct detector) detectors; /* it never changes while the daemon runs */
    uint64_t secret;
    uint64_t learned_seq; /* of the last entry that the snapshots reflect */
    uint64_t requests, refusals[ERROR_CODES];
    struct arena request_arena;
    struct jobs for_writer; /* gathered during a turn, so that the writer is woken once */

    struct pipeline pipeline;
    struct writer writer;
    struct student student;
    uv_thread_t writer_thread, student_thread;
};

/* Serves until SIGTERM or SIGINT. It may empty the orders. */
bool server_run(const struct arguments *arguments, struct orders *orders, struct error *error);

/* The first detector if `name` is NULL. NULL, with the nearest name in the message, if there is
 * none. */
struct detector *server_detector(const struct server *server, const char *name,
                                 struct error *error);
/* Sends a request's job on its way. Its reply will be delivered to `awaiter`. */
void server_submit(struct server *server, struct job *job, struct awaiter *awaiter);
/* Hands the writer what has been gathered for it. */
void server_post(struct server *server);
/* Tells the server that a connection has closed. */
void server_forget(struct server *server, const struct connection *connection);
/* NULL if all is well, and otherwise what is wrong. */
const char *server_ailment(const struct server *server);

#endif
