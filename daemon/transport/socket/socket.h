/* The Unix socket: lines in, replies out in the same order.
 *
 * A client that sends faster than the daemon can store, learn or reply is simply not read for a
 * while, so its buffers stay bounded and no other client waits for it. Only the loop's thread may
 * call. */
#ifndef DAEMON_TRANSPORT_SOCKET_SOCKET_H
#define DAEMON_TRANSPORT_SOCKET_SOCKET_H

#include "daemon/ops/ops.h"

/* Set `server` and `grants`, and zero the rest. */
struct socket_transport {
    struct server *server;
    const grants *grants;

    VEC(uv_pipe_t *) listeners;
    bool owns_path;              /* the socket's file is not systemd's */
    uint64_t others_descriptors; /* how many the other transports may need */
    uint64_t refusal_logged_ms;

    VEC(struct connection *) connections;
    uv_idle_t busy;      /* active while a connection has had its turn and has more to do */
    uv_timer_t timer;    /* looks for departed subscribers, and in the end limits the flush */
    bool is_flushing;    /* the last replies are going out */
    size_t unsent_bytes; /* replies and events, over all the connections */
    char read_buffer[65536];
};

/* Takes over a listening descriptor. */
bool listeners_add(struct socket_transport *transport, int descriptor, struct error *error);
/* Removes the socket's file too, if it owns that. */
void listeners_close(struct socket_transport *transport);

void connections_start(struct socket_transport *transport);
/* With a `refusal`, the client gets that one line and is closed. */
void connections_accept(struct socket_transport *transport, uv_stream_t *listener,
                        const struct error *refusal);
/* Gives each connection the roles that the settings now grant it. */
void connections_review_roles(struct socket_transport *transport);
/* Runs the loop until each connection has had its last replies and is closed. */
void connections_finish(struct socket_transport *transport);

#endif
