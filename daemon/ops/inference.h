/* Scores and queries. Each is first tried on the loop with a small allowance. One that
 * needs more runs on libuv's thread pool, so that it stalls only its own connection. */
#ifndef DAEMON_OPS_INFERENCE_H
#define DAEMON_OPS_INFERENCE_H

#include "daemon/ops/request.h"
#include "detector/observer.h"
#include "detector/service.h"

struct inference {
    struct snapshot *snapshot;
    struct service service;
    struct observation observation;
    struct blp_query query;
    bool for_decision;
    bool is_unwatched; /* its sender has said that it is no traffic */
    struct assessment assessment;
};

/* Runs on the loop once there is an answer, and replies or defers as a handler does. */
typedef void inference_callback(struct request *request, struct inference *inference);

/* Reads the request's situation, to be judged by the approved model unless there is none or the
 * `latest` is wanted. */
bool inference_begin(struct request *request, bool latest, struct inference *inference,
                     struct error *error);

/* Once the request is known to be sound. `"observe": false` makes it a what-if. */
bool inference_observe(struct request *request, struct inference *inference,
                       enum observing_purpose purpose, struct error *error);

/* Reads `explain`, which shows the program and so takes the role that may read it. */
bool inference_read_explain(const struct request *request, struct inference *inference,
                            struct error *error);
/* Concludes now, or defers. It frees the assessment. */
bool inference_run(struct request *request, struct inference *inference,
                   inference_callback *conclude, struct error *error);

#endif
