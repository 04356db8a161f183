/* The learn, label and sync ops. Their replies come from the workers. */
#include "daemon/json/situation.h"
#include "daemon/ops/request.h"

static void charge(struct request *request)
{
    struct job *job = request->job;
    job->charge = sizeof *job + job->entry.body.capacity;
    request->server->pipeline.lesson_backlog += job->charge;
}

bool op_learn(struct request *request, struct error *error)
{
    struct situation situation;
    if (!situation_from_json(request->json, request->arena, &situation, error)) {
        return false;
    }
    if (situation.label == LABEL_NONE) {
        return FAIL(error, ERROR_BAD_REQUEST, "learn needs a \"label\" that is true or false");
    }
    struct entry *entry = &request_defer(request, JOB_LEARN)->entry;
    entry->id = situation.id != NULL ? mem_text(situation.id) : NULL;
    entry->label = situation.label;
    situation_encode(&situation, &entry->body);
    charge(request);
    return true;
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
    struct entry *entry = &request_defer(request, JOB_LABEL)->entry;
    entry->id = mem_text(situation.id);
    entry->label = situation.label;
    charge(request);
    return true;
}

bool op_sync(struct request *request, struct error *error)
{
    (void)error;
    request_defer(request, JOB_SYNC);
    return true;
}
