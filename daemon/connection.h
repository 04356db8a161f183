/* A client: lines in, replies out in the same order.
 *
 * A client that sends faster than the daemon can store, learn or reply is simply not read for a
 * while, so its buffers stay bounded and no other client waits for it. */
#ifndef DAEMON_CONNECTION_H
#define DAEMON_CONNECTION_H

#include "daemon/server.h"

/* With a `refusal`, the client gets that one line and is closed. */
void connection_accept(struct server *server, uv_stream_t *listener, const struct error *refusal);
/* The connection is freed later, by the loop. */
void connection_close(struct connection *connection);

/* Gives a turn to every connection that is waiting for something. */
void connections_serve(struct server *server);

/* Takes over a worker's reply. The slot's connection may have closed meanwhile. */
void slot_fill(struct slot *slot, struct buffer *reply);

#endif
