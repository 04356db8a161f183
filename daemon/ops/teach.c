/* The learn, label and sync ops. Their replies come from the workers. */
#include "daemon/ops/inference.h"
#include "formats/situation.h"

enum { MOST_BY_BYTES = 255, MOST_NOTE_BYTES = 4096 };

static void teach_checked(struct request *request, struct inference *inference)
{
    struct entry *entry = request_teach(request, JOB_LEARN, &inference->observation.situation);
    observation_encode_part(&inference->observation, &entry->features);
    request->job->charge += entry->features.capacity;
    request->server->pipeline->learning_backlog += entry->features.capacity;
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
    if (inference.observation.situation.id != NULL && json_member(request->json, "data") == NULL &&
        json_member(request->json, "facts") == NULL) {
        request_teach(request, JOB_LABEL, &inference.observation.situation);
        return true;
    }
    /* What could not be scored is refused now, rather than learned in part. */
    return inference_observe(request, &inference, OBSERVE_TO_LEARN, error) &&
           inference_run(request, &inference, teach_checked, error);
}

static bool read_short_text(const cJSON *json, const char *key, size_t most_bytes,
                            const char **text, struct error *error)
{
    return json_read_text(json, key, text, error) &&
           (*text == NULL || strlen(*text) <= most_bytes ||
            FAIL(error, ERROR_LIMIT, "\"%s\" is over the limit of %zu bytes", key, most_bytes));
}

bool op_label(struct request *request, struct error *error)
{
    struct situation situation;
    const char *by = NULL;
    const char *note = NULL;
    if (!situation_from_json(request->json, request->arena, &situation, error) ||
        !read_short_text(request->json, "by", MOST_BY_BYTES, &by, error) ||
        !read_short_text(request->json, "note", MOST_NOTE_BYTES, &note, error)) {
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
    request->job->remark =
        (struct remark){by != NULL ? mem_text(by) : NULL, note != NULL ? mem_text(note) : NULL};
    return true;
}

bool op_sync(struct request *request, struct error *error)
{
    (void)error;
    const struct served_detector *detector = request->detector;
    /* A gate learns nothing itself, so it gives its hub's count. */
    request_defer(request, JOB_SYNC)->examples =
        detector->has_terms ? detector->snapshot->status.examples : 0;
    return true;
}
