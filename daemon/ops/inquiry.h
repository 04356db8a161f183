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
    bool explains; /* the reply is to have the reasons */
    struct blp_answer answer;
};

/* Runs on the loop once there is an answer, and replies or defers as a handler does. */
typedef void inquiry_conclusion(struct request *request, const struct inquiry *inquiry);

/* Against the approved model, unless there is none or the `latest` is wanted. */
static inline struct inquiry inquiry_begin(const struct request *request, bool latest)
{
    struct snapshot *snapshot = request->detector->snapshot;
    return (struct inquiry){.snapshot = snapshot, .service = snapshot_service(snapshot, latest)};
}

/* Reads `explain`, which shows the program and so takes the role that may read it. */
bool inquiry_read_wishes(const struct request *request, struct inquiry *inquiry,
                         struct error *error);
/* Concludes now, or defers. It frees the answer. */
bool inquire(struct request *request, struct inquiry *inquiry, inquiry_conclusion *conclude,
             struct error *error);

#endif
