/* What the daemon knows while it runs, and the loop's end of the pipeline. Everything here belongs
 * to the loop's thread, apart from the pipeline and the workers' own state. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include <uv.h>

#include "daemon/detectors.h"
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
    struct config config; /* what the detectors have in common */
    grants grants;
    tokens tokens;
    enum server_phase phase;

    uv_loop_t loop;
    uv_async_t bell; /* rung when the loop has mail */
    uv_idle_t busy;  /* active while a connection has had its turn and has more to do */

    VEC(uv_pipe_t *) listeners;
    bool owns_socket_path;
    struct http *http; /* NULL if it is off */
    VEC(struct connection *) connections;
    size_t subscribers;
    size_t unsent_bytes; /* replies and events, over all the connections */
    uint64_t refusal_logged_ms;
    char read_buffer[65536];

    detectors detectors;
    uint64_t secret;      /* decides which ids are audited */
    uint64_t learned_seq; /* of the last entry that the snapshots reflect */
    uint64_t requests, refusals[ERROR_CODES];
    struct arena request_arena;
    struct jobs for_writer; /* gathered during a turn, so that the writer is woken once */

    struct pipeline pipeline;
    struct writer writer;
    struct student student;
};

/* With a loop, and nothing else yet. NULL on failure. */
struct server *server_new(struct error *error);
/* Opens the database, restores the learners and obeys the orders, which it then empties. It starts
 * no thread and opens no socket. */
bool server_open(struct server *server, struct orders *orders, struct error *error);
/* Closes the loop's handles and waits for its thread pool. The workers and connections must have
 * ended. */
void server_free(struct server *server);

/* Takes over a request's job. Its reply will be delivered to `awaiter`. */
void server_submit(struct server *server, struct job *job, struct awaiter *awaiter);
/* Gathers the traffic that has not been recorded, for the writer. */
void server_record_traffic(struct server *server);
/* Hands the writer what has been gathered for it. */
void server_post(struct server *server);

#endif
