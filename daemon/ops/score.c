/* The score op. It reads the snapshot, and waits for neither worker. */
#include "daemon/ops/inquiry.h"
#include "daemon/socket/events.h"
#include "formats/answer.h"
#include "formats/situation.h"
#include "storage/reasons.h"

enum { MAX_DECISION_BACKLOG_BYTES = 64 << 20 };

/* False if the decision cannot be kept, because the disk has fallen too far behind. */
static bool log_decision(struct server *server, const struct inquiry *inquiry,
                         struct decision decision)
{
    struct pipeline *pipeline = &server->pipeline;
    if (pipeline->decision_backlog > MAX_DECISION_BACKLOG_BYTES) {
        return false;
    }
    struct job *job = job_new(JOB_DECISION);
    job->as_of = inquiry->snapshot->seq;
    job->decision = decision;
    job->decision.id = mem_text(decision.id);
    situation_encode(&inquiry->situation, &job->decision.body);
    if (inquiry->answer.posterior.count == 0) {
        reasons_note(&job->decision.reasons, inquiry->service.assessor.scorer, &inquiry->situation);
    }
    for (size_t i = 0; i < inquiry->answer.reasons.count; i++) {
        reasons_add(&job->decision.reasons, &inquiry->answer.reasons.items[i]);
    }
    job->charge = sizeof *job + job->decision.body.capacity + job->decision.reasons.capacity;
    pipeline->decision_backlog += job->charge;
    jobs_push(&server->for_writer, job);
    return !pipeline->store_failing;
}

static void reply_with_score(struct request *request, const struct inquiry *inquiry, double p)
{
    struct decision decision = {.detector = request->detector->number,
                                .id = (char *)inquiry->situation.id,
                                .learned = inquiry->snapshot->status.learned,
                                .model = inquiry->service.model,
                                .p = p,
                                .threshold = inquiry->service.assessor.program->threshold};
    bool alarm = p >= decision.threshold;
    decision.selection =
        detector_select(request->detector, decision.id, alarm, request->server->secret);

    struct json json = reply_begin(request->out, request->tag);
    json_number(&json, "p", p);
    json_bool(&json, "alarm", alarm);
    json_number(&json, "threshold", decision.threshold);
    json_whole(&json, "model", decision.model);
    json_text(&json, "status", inquiry->service.stage);
    if (decision.selection.audit_share > 0) {
        json_bool(&json, "audit", decision.selection.kind == SELECTION_AUDIT);
    }
    if (inquiry->explains) {
        explanation_to_json(&json, &inquiry->query, &inquiry->answer);
    }
    if (decision.id != NULL && !log_decision(request->server, inquiry, decision)) {
        json_bool(&json, "logged", false);
    }
    reply_end(&json);
    announce_decision(request->server, request->detector, &decision);
}

/* The fast path's figure is kept when there is one, so that asking why never changes a score. */
static void reply_with_answer(struct request *request, const struct inquiry *inquiry)
{
    double p = 0;
    bool fast = assessor_score_fast(&inquiry->service.assessor, &inquiry->situation, &p);
    reply_with_score(request, inquiry,
                     fast ? p : inquiry->answer.posterior.items[inquiry->answer.highest]);
}

bool op_score(struct request *request, struct error *error)
{
    struct inquiry inquiry = inquiry_begin(request, request->detector->config.serve_latest);
    const struct assessor *assessor = &inquiry.service.assessor;
    if (!situation_from_json(request->json, request->arena, &inquiry.situation, error) ||
        !inquiry_read_wishes(request, &inquiry, error)) {
        return false;
    }
    double p = 0;
    if (!inquiry.explains && assessor_score_fast(assessor, &inquiry.situation, &p)) {
        reply_with_score(request, &inquiry, p);
        return true;
    }
    inquiry.query.wants_reasons = inquiry.explains || inquiry.situation.id != NULL;
    past_stamp(&assessor->past, &inquiry.situation, request->arena);
    return inquire(request, &inquiry, reply_with_answer, error);
}
