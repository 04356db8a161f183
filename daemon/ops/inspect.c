/* The model, history and report ops. */
#include "blp/print.h"
#include "daemon/ops/request.h"
#include "daemon/work/reads.h"
#include "formats/situation.h"

enum { DEFAULT_HISTORY_ROWS = 1000, MAX_HISTORY_ROWS = 10000 };

bool op_model(struct request *request, struct error *error)
{
    uint64_t number = UINT64_MAX;
    if (!json_read_whole(request->json, "model", &number, error)) {
        return false;
    }
    if (number != UINT64_MAX) {
        if (!request_needs_hub(request, "a stored model", error)) {
            return false;
        }
        request_defer(request, JOB_READ_MODEL)->model = number;
        return true;
    }
    const struct snapshot *snapshot = request->detector->snapshot;
    struct record live = {.number = snapshot->status.model,
                          .learned = snapshot->status.learned,
                          .threshold = snapshot->live->program->threshold,
                          .structure = snapshot->structure};
    blp_print_program(&live.bytes, snapshot->live->program);
    struct json json = reply_begin(request->out, request->tag);
    model_to_json(&json, &live, true);
    reply_end(&json);
    buffer_free(&live.bytes);
    return true;
}

bool op_history(struct request *request, struct error *error)
{
    const cJSON *json = request->json;
    struct history_range range = {
        .detector = request->detector->number, .to = INT64_MAX, .limit = DEFAULT_HISTORY_ROWS};
    struct situation named;
    if (!json_read_whole(json, "from", &range.from, error) ||
        !json_read_whole(json, "to", &range.to, error) ||
        !json_read_whole(json, "after", &range.after, error) ||
        !json_read_whole(json, "limit", &range.limit, error) ||
        !json_read_bool(json, "related", &range.with_related, error) ||
        !situation_from_json(json, request->arena, &named, error)) {
        return false;
    }
    if (range.limit > MAX_HISTORY_ROWS) {
        return FAIL(error, ERROR_LIMIT, "\"limit\" may be at most %d", MAX_HISTORY_ROWS);
    }
    if (range.with_related && named.id == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "\"related\" needs an \"id\"");
    }
    range.only_decisions = json_member(json, "after") != NULL;
    range.latest = json_member(json, "from") == NULL && json_member(json, "after") == NULL;
    range.id = named.id != NULL ? mem_text(named.id) : NULL;
    request_defer(request, JOB_READ_HISTORY)->history =
        (struct history_request){range, request->detector->snapshot->status.learned};
    return true;
}

bool op_report(struct request *request, struct error *error)
{
    bool by_examples = json_member(request->json, "at") != NULL;
    bool by_approval = json_member(request->json, "approval") != NULL;
    uint64_t at = 0;
    if (!json_read_whole(request->json, "at", &at, error) ||
        !json_read_whole(request->json, "approval", &at, error)) {
        return false;
    }
    if (by_examples && by_approval) {
        return FAIL(error, ERROR_BAD_REQUEST, "give \"at\" or \"approval\", not both");
    }
    struct report_request report = request_report(request);
    report.which = by_examples ? REPORT_AT_EXAMPLES : by_approval ? REPORT_OF_APPROVAL : REPORT_NOW;
    report.at = at;
    request_defer(request, JOB_READ_REPORT)->report = report;
    return true;
}
