/* The protocol's ops. docs/protocol.md describes them. */
#ifndef DAEMON_OPS_OPS_H
#define DAEMON_OPS_OPS_H

#include "daemon/server.h"

/* Handles one request, whose `line` is terminated. Either the reply is appended to `out`, or the
 * result is a job for server_submit. */
struct job *ops_handle(struct server *server, const struct caller *caller, const char *line,
                       size_t length, struct buffer *out);

#endif
