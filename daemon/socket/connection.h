/* A client: lines in, replies out in the same order.
 *
 * A client that sends faster than the daemon can store, learn or reply is simply not read for a
 * while, so its buffers stay bounded and no other client waits for it. Only the loop's thread may
 * call. */
#ifndef DAEMON_SOCKET_CONNECTION_H
#define DAEMON_SOCKET_CONNECTION_H

#include "daemon/server.h"
#include "daemon/socket/subscription.h"

/* With a `refusal`, the client gets that one line and is closed. */
void connection_accept(struct server *server, uv_stream_t *listener, const struct error *refusal);
/* The connection is freed later, by the loop. */
void connection_close(struct connection *connection);

/* Gives a turn to every connection that is waiting for something. */
void connections_serve(struct server *server);

/* Gives each connection the roles that the settings now grant it. */
void connections_review_roles(struct server *server);

/* Replaces the topics, a bit for each, that the connection hears of for one detector. */
void connection_subscribe(struct connection *connection, uint32_t detector, unsigned topics);
/* Queues an event for its subscribers. One with too much unread loses it, and is told so later. */
void connections_publish(struct server *server, enum topic topic, uint32_t detector,
                         const struct buffer *line);
/* A subscriber that has finished sending is not read, so its leaving must be looked for. */
void connections_drop_departed(struct server *server);

#endif
