/* The daemon's figures in Prometheus's text format. */
#ifndef DAEMON_HTTP_METRICS_H
#define DAEMON_HTTP_METRICS_H

#include "daemon/server.h"

/* Fields are named only for a caller who may read the program. */
void metrics_write(struct buffer *out, const struct server *server, bool may_name_fields);

#endif
