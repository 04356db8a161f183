/* The protocol's ops. docs/protocol.md describes them. Only the loop's thread may call. */
#ifndef DAEMON_OPS_OPS_H
#define DAEMON_OPS_OPS_H

#include "daemon/server.h"

/* Handles one request, whose `line` is terminated. Either the reply is appended to `out`, or the
 * result is a job for server_submit. */
struct job *ops_handle(struct server *server, const struct caller *caller, const char *line,
                       size_t length, struct buffer *out);
/* Appends the reply to a request that goes no further, and counts it. `tag` is JSON, or NULL. */
void ops_refuse(struct server *server, struct buffer *out, const char *tag,
                const struct error *error);

#endif
