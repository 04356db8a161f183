/* The learn, label and sync ops. Their replies come from the workers. */
#include "daemon/ops/inference.h"
#include "formats/situation.h"

static void teach_checked(struct request *request, struct inference *inference)
{
    request_teach(request, JOB_LEARN, &inference->observation.situation);
}

bool op_learn(struct request *request, struct error *error)
{
    struct inference inference;
    if (!backpressure_may_teach(request->server->pipeline, error) ||
        !inference_begin(request, true, &inference, error)) {
        return false;
    }
    if (inference.observation.situation.label == LABEL_NONE) {
        return FAIL(error, ERROR_BAD_REQUEST, "learn needs a \"label\" that is true or false");
    }
    /* What could not be scored is refused now, rather than learned in part. */
    return inference_run(request, &inference, teach_checked, error);
}

bool op_label(struct request *request, struct error *error)
{
    struct situation situation;
    if (!situation_from_json(request->json, request->arena, &situation, error)) {
        return false;
    }
    if (situation.id == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "label needs an \"id\"");
    }
    if (cJSON_GetObjectItemCaseSensitive(request->json, "label") == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "label needs a \"label\": true, false, or null to withdraw one");
    }
    request_teach(request, JOB_LABEL, &situation);
    return true;
}

bool op_sync(struct request *request, struct error *error)
{
    (void)error;
    request_defer(request, JOB_SYNC);
    return true;
}
