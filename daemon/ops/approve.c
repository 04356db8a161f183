/* The approve and rollback ops. They are answered once the scores reflect them. */
#include <inttypes.h>

#include "daemon/json/report.h"
#include "daemon/ops/request.h"

/* Only the model that the report judged can be approved on its word. */
static bool check_verdict(const struct report *report, uint64_t model, struct error *error)
{
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        if (report->checks[i].result != CHECK_PASS) {
            return FAIL(error, ERROR_NOT_READY,
                        "the verdict is not ready (%s: %s); \"force\" overrides it", CHECK_NAMES[i],
                        report->details[i]);
        }
    }
    return model == report->candidate ||
           FAIL(error, ERROR_NOT_READY,
                "the report judged model %" PRIu64 ", not %" PRIu64 "; \"force\" overrides it",
                report->candidate, model);
}

static bool defer_approval(struct request *request, struct approval approval, struct error *error)
{
    const struct report *report = &request->server->snapshot->report;
    const char *by = "";
    const char *note = "";
    if (!json_read_text(request->json, "by", &by, error) ||
        !json_read_text(request->json, "note", &note, error)) {
        return false;
    }
    if (by[0] == '\0') {
        return FAIL(error, ERROR_BAD_REQUEST, "\"by\" must say who takes this decision");
    }
    if (!approval.is_rollback && !approval.forced &&
        !check_verdict(report, approval.model, error)) {
        return false;
    }
    approval.by = mem_text(by);
    approval.note = mem_text(note);
    approval.learned = report->examples;
    struct json json = {.out = &approval.report};
    json_begin_object(&json, NULL);
    report_to_json(&json, report, 0);
    json_end_object(&json);
    request_defer(request, JOB_APPROVAL)->approval = mem_copy(&approval, 1, sizeof approval);
    return true;
}

bool op_approve(struct request *request, struct error *error)
{
    const struct snapshot *snapshot = request->server->snapshot;
    struct approval approval = {.model = snapshot->report.has_candidate ? snapshot->report.candidate
                                                                        : snapshot->status.model};
    return json_read_whole(request->json, "model", &approval.model, error) &&
           json_read_bool(request->json, "force", &approval.forced, error) &&
           defer_approval(request, approval, error);
}

bool op_rollback(struct request *request, struct error *error)
{
    return defer_approval(request, (struct approval){.is_rollback = true}, error);
}
