#include "daemon/ops/backpressure.h"

enum {
    PAUSE_BYTES = 8 << 20, /* of either backlog */
    REFUSE_REQUESTS_BYTES = 32 << 20,
    REFUSE_TEACHING_BYTES = 128 << 20,
    DROP_DECISIONS_BYTES = 64 << 20,
};

/* A client that pipelines scores with ids is slowed to the disk's pace, so that none is lost. One
 * that waits for each reply has no next request yet, and is never held up. */
bool backpressure_pauses(struct pipeline *pipeline, enum backlog added_to, bool has_more)
{
    if (added_to == BACKLOG_DECISIONS && has_more && pipeline->decision_backlog >= PAUSE_BYTES) {
        /* Set before the second look, so that the wakeup cannot be missed. */
        pipeline->decisions_awaited = true;
        return pipeline->decision_backlog >= PAUSE_BYTES && !pipeline->store_failing;
    }
    return added_to == BACKLOG_LEARNING && pipeline->learning_backlog >= PAUSE_BYTES;
}

bool backpressure_may_request(const struct pipeline *pipeline, struct error *error)
{
    return pipeline->learning_backlog <= REFUSE_REQUESTS_BYTES ||
           FAIL(error, ERROR_LIMIT, "the learner is too far behind; try again shortly");
}

bool backpressure_may_teach(const struct pipeline *pipeline, struct error *error)
{
    return pipeline->learning_backlog < REFUSE_TEACHING_BYTES ||
           FAIL(error, ERROR_LIMIT,
                "the limit of %d MiB is waiting to be learned; send it again after a sync",
                REFUSE_TEACHING_BYTES >> 20);
}

bool backpressure_drops_decision(const struct pipeline *pipeline)
{
    return pipeline->decision_backlog > DROP_DECISIONS_BYTES;
}
