/* Requests that need the engine. Each is first tried on the loop with a small allowance. One that
 * needs more runs on libuv's thread pool, so that it stalls only its own connection. */
#ifndef DAEMON_OPS_INFERENCE_H
#define DAEMON_OPS_INFERENCE_H

#include "daemon/ops/request.h"

struct inference {
    struct snapshot *snapshot;
    struct service service;
    struct situation situation;
    struct blp_query query;
    bool explains; /* the reply is to have the reasons */
    struct blp_answer answer;
};

/* Runs on the loop once there is an answer, and replies or defers as a handler does. */
typedef void inference_callback(struct request *request, const struct inference *inference);

/* Against the approved model, unless there is none or the `latest` is wanted. */
static inline struct inference inference_begin(const struct request *request, bool latest)
{
    struct snapshot *snapshot = request->detector->snapshot;
    return (struct inference){.snapshot = snapshot, .service = snapshot_service(snapshot, latest)};
}

/* Reads `explain`, which shows the program and so takes the role that may read it. */
bool inference_read_explain(const struct request *request, struct inference *inference,
                            struct error *error);
/* Concludes now, or defers. It frees the answer. */
bool inference_run(struct request *request, struct inference *inference,
                   inference_callback *conclude, struct error *error);

#endif
