/* Requests that need the engine. Each is first tried on the loop with a small allowance. One that
 * needs more runs on libuv's thread pool, so that it stalls only its own connection. */
#ifndef DAEMON_OPS_INQUIRY_H
#define DAEMON_OPS_INQUIRY_H

#include "daemon/ops/request.h"

struct inquiry {
    struct snapshot *snapshot;
    struct service service;
    struct situation situation;
    struct blp_query query;
    struct blp_answer answer;
};

/* Runs on the loop once there is an answer, and replies or defers as a handler does. */
typedef void inquiry_conclusion(struct request *request, const struct inquiry *inquiry);

/* Reads `explain` into the query's wishes. */
bool inquiry_read_wishes(const cJSON *json, struct blp_query *query, struct error *error);

/* `service` is from the server's present snapshot. */
bool inquire(struct request *request, struct service service, const struct situation *situation,
             struct blp_query query, inquiry_conclusion *conclude, struct error *error);

#endif
