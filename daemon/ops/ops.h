/* The protocol's ops. docs/protocol.md describes them. Only the loop's thread may call. */
#ifndef DAEMON_OPS_OPS_H
#define DAEMON_OPS_OPS_H

#include "daemon/access/roles.h"
#include "daemon/ops/backpressure.h"
#include "daemon/ops/server.h"

/* All that the ops know of where a request came from. Its transport owns it. */
struct client {
    struct caller caller;
    struct subscriber *subscriber; /* NULL if it cannot take events */
    enum backlog added_to;         /* by its last request */
    /* For a score whose situation the transport has read already, and left out of the line. */
    const struct situation *situation;
};

/* Handles one request, whose `line` is terminated. Either the reply is appended to `out`, or the
 * result is a job for server_submit. */
struct job *ops_handle(struct server *server, struct client *client, const char *line,
                       size_t length, struct buffer *out);

/* The same in two steps, so that the reply can be sent in between. The second must come before the
 * loop does anything else, but for another request. */
struct job *ops_answer(struct server *server, struct client *client, const char *line,
                       size_t length, struct buffer *out);
void ops_settle(struct server *server);

/* Appends the reply to a request that goes no further, and counts it. `tag` is JSON, or NULL. */
void ops_refuse(struct server *server, struct buffer *out, const char *tag,
                const struct error *error);

#endif
