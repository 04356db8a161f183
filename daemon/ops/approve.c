/* The approve and rollback ops. They are answered once the scores reflect them. */
#include <inttypes.h>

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
    return model == report->candidate.model->number ||
           FAIL(error, ERROR_NOT_READY,
                "the report judged model %" PRIu64 ", not %" PRIu64 "; \"force\" overrides it",
                report->candidate.model->number, model);
}

static bool defer_approval(struct request *request, struct approval approval, struct error *error)
{
    const struct report *report = &request->detector->snapshot->report;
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
    approval.detector = request->detector->number;
    approval.by = mem_text(by);
    approval.note = mem_text(note);
    approval.account = mem_text(request->client->caller.account);
    approval.learned = report->examples;
    approval.was_ready = report->ready;
    approval.candidate = request->detector->snapshot->status.candidate;
    struct approval_request wanted = {approval, request_report(request)};
    struct job *job = request_defer(request, JOB_APPROVAL);
    job->approval = mem_copy(&wanted, 1, sizeof wanted);
    job->as_of = wanted.report.snapshot->seq;
    return true;
}

bool op_approve(struct request *request, struct error *error)
{
    const struct snapshot *snapshot = request->detector->snapshot;
    struct approval approval = {.model = snapshot->report.candidate.model != NULL
                                             ? snapshot->report.candidate.model->number
                                             : snapshot->status.model};
    return json_read_whole(request->json, "model", &approval.model, error) &&
           json_read_bool(request->json, "force", &approval.forced, error) &&
           defer_approval(request, approval, error);
}

bool op_rollback(struct request *request, struct error *error)
{
    return defer_approval(request, (struct approval){.is_rollback = true}, error);
}
