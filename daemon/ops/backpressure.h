/* What happens, on every transport, to a client that sends faster than the workers can store or
 * learn. One that can be paused is paused, and one that cannot is refused. */
#ifndef DAEMON_OPS_BACKPRESSURE_H
#define DAEMON_OPS_BACKPRESSURE_H

#include "daemon/work/pipeline.h"

/* The backlog that a client's last request added to. */
enum backlog { BACKLOG_NONE, BACKLOG_LEARNING, BACKLOG_DECISIONS };

/* Whether to take no request from the client until the server's wakers are next called. `has_more`
 * says that its next one has already arrived. */
bool backpressure_pauses(struct pipeline *pipeline, enum backlog added_to, bool has_more);
/* For a transport that cannot pause its clients, before any request. */
bool backpressure_may_request(const struct pipeline *pipeline, struct error *error);
/* Before a request that teaches. Pausing does not hold back a client that keeps reconnecting. */
bool backpressure_may_teach(const struct pipeline *pipeline, struct error *error);
/* A score is answered however far behind the disk is, but its decision may not be kept. */
bool backpressure_drops_decision(const struct pipeline *pipeline);

#endif
