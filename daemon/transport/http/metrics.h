/* The daemon's figures in Prometheus's text format. */
#ifndef DAEMON_TRANSPORT_HTTP_METRICS_H
#define DAEMON_TRANSPORT_HTTP_METRICS_H

#include "daemon/ops/server.h"

/* Fields are named only for a caller who may read the program. */
void metrics_write(struct buffer *out, const struct server *server, bool may_name_fields);

#endif
