/* The score op. It reads the snapshot, and waits for neither worker. */

#include "daemon/ops/inference.h"
#include "formats/answer.h"
#include "formats/situation.h"
#include "storage/reasons.h"

/* False if the decision cannot be kept, because the disk has fallen too far behind. */
static bool log_decision(struct server *server, const struct inference *inference,
                         struct decision decision)
{
    struct pipeline *pipeline = server->pipeline;
    if (backpressure_drops_decision(pipeline)) {
        return false;
    }
    struct job *job = job_new(JOB_DECISION);
    job->as_of = inference->snapshot->seq;
    job->decision = decision;
    job->decision.id = mem_text(decision.id);
    situation_encode(&inference->situation, &job->decision.body);
    if (inference->answer.posterior.count == 0) {
        reasons_note(&job->decision.reasons, inference->service.assessor.scorer,
                     &inference->situation);
    }
    for (size_t i = 0; i < inference->answer.reasons.count; i++) {
        reasons_add(&job->decision.reasons, &inference->answer.reasons.items[i]);
    }
    job->charge = sizeof *job + job->decision.body.capacity + job->decision.reasons.capacity;
    pipeline->decision_backlog += job->charge;
    jobs_push(&server->for_writer, job);
    return !pipeline->store_failing;
}

static void reply_with_score(struct request *request, const struct inference *inference, double p)
{
    struct decision decision = {.detector = request->detector->number,
                                .id = (char *)inference->situation.id,
                                .learned = inference->snapshot->status.learned,
                                .model = inference->service.model,
                                .p = p,
                                .threshold = inference->service.assessor.program->threshold};
    bool alarm = p >= decision.threshold;
    decision.selection =
        served_select(request->detector, decision.id, alarm, request->server->secret);

    struct json json = reply_begin(request->out, request->tag);
    json_number(&json, "p", p);
    json_bool(&json, "alarm", alarm);
    json_number(&json, "threshold", decision.threshold);
    json_whole(&json, "model", decision.model);
    json_text(&json, "status", inference->service.stage);
    if (decision.selection.audit_share > 0) {
        json_bool(&json, "audit", decision.selection.kind == SELECTION_AUDIT);
    }
    if (inference->explains) {
        explanation_to_json(&json, &inference->query, &inference->answer);
    }
    if (decision.id != NULL && !log_decision(request->server, inference, decision)) {
        json_bool(&json, "logged", false);
    }
    reply_end(&json);
    announce_decision(&request->server->subscribers, request->detector, &decision);
}

/* The fast path's figure is kept when there is one, so that asking why never changes a score. */
static void reply_with_answer(struct request *request, const struct inference *inference)
{
    double p = 0;
    bool fast = assessor_score_fast(&inference->service.assessor, &inference->situation, &p);
    reply_with_score(request, inference,
                     fast ? p : inference->answer.posterior.items[inference->answer.highest]);
}

bool op_score(struct request *request, struct error *error)
{
    struct inference inference = inference_begin(request, request->detector->config.serve_latest);
    const struct assessor *assessor = &inference.service.assessor;
    if (!situation_from_json(request->json, request->arena, &inference.situation, error) ||
        !inference_read_explain(request, &inference, error)) {
        return false;
    }
    double p = 0;
    if (!inference.explains && assessor_score_fast(assessor, &inference.situation, &p)) {
        reply_with_score(request, &inference, p);
        return true;
    }
    inference.query.wants_reasons = inference.explains || inference.situation.id != NULL;
    past_stamp(&assessor->past, &inference.situation, request->arena);
    return inference_run(request, &inference, reply_with_answer, error);
}
