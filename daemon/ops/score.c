/* The score op. It reads the snapshot, and waits for neither worker. */

#include "daemon/ops/inference.h"
#include "daemon/ops/spooling.h"
#include "daemon/system/clock.h"
#include "detector/reasons.h"
#include "formats/answer.h"
#include "formats/situation.h"
#include "report/explanation.h"

/* False if the decision may be lost, because the disk has failed or fallen too far behind. */
static bool log_decision(struct server *server, struct inference *inference,
                         struct decision decision)
{
    struct pipeline *pipeline = server->pipeline;
    if (backpressure_drops_decision(pipeline)) {
        return false;
    }
    struct job *job = job_new(JOB_DECISION);
    job->as_of = inference->snapshot->seq;
    job->decision = decision;
    job->decision.id = NULL; /* it was borrowed */
    decision_keep(&job->decision, &inference->observation);
    job->decision.reasons = inference->assessment.reasons;
    inference->assessment.reasons = (struct buffer){0};
    return spooling_submit(server, job) && !pipeline->store_failing;
}

/* A score from the thread pool may be for a profile that has been replaced since. */
static void watch_traffic(struct request *request, const struct inference *inference, bool alarm)
{
    struct served_detector *detector = request->detector;
    if (!inference->is_unwatched && inference->service.profile == detector->watch.profile &&
        traffic_watch_observe(&detector->watch, inference->assessment.readings, alarm)) {
        announce_service(&request->server->subscribers, detector);
    }
}

static void reply_with_score(struct request *request, struct inference *inference)
{
    double p = inference->assessment.p;
    struct decision decision = {
        .at_s = wall_clock_s(),
        .detector = request->detector->number,
        .id = inference->for_decision ? (char *)inference->observation.situation.id : NULL,
        .learned = inference->snapshot->status.learned,
        .model = inference->service.model->number,
        .p = p,
        .threshold = inference->service.model->program->threshold};
    bool alarm = p >= decision.threshold;
    served_mark(request->detector, &decision, &inference->observation, request->server->secret);
    bool is_novel = decision.selection.kind == SELECTION_NOVEL;

    struct json json = reply_begin(request->out, request->tag);
    json_number(&json, "p", p);
    json_bool(&json, "alarm", alarm);
    json_number(&json, "threshold", decision.threshold);
    json_whole(&json, "model", decision.model);
    json_text(&json, "status", inference->service.stage);
    if (decision.selection.audit_share > 0) {
        json_bool(&json, "audit", decision.selection.kind == SELECTION_AUDIT);
    }
    json_number(&json, "novelty", decision.novelty);
    json_bool(&json, "novel", is_novel);
    const struct type_warnings *warnings = &inference->assessment.warnings;
    if (warnings->count > 0) {
        json_texts(&json, "warnings", warnings->items, warnings->count);
    }
    if (inference->query.wants_reasons) {
        explanation_to_json(&json, &inference->query, &inference->assessment.answer);
        struct buffer summary = {0};
        explanation_of_answer(&summary, &inference->assessment.answer,
                              &inference->observation.novelty, is_novel);
        json_text(&json, "summary", summary.data);
        buffer_free(&summary);
    }
    announce_decision(&request->server->subscribers, request->detector, &decision,
                      &inference->observation, &inference->assessment.reasons);
    if (decision.id != NULL && !log_decision(request->server, inference, decision)) {
        json_bool(&json, "logged", false);
    }
    reply_end(&json);
    watch_traffic(request, inference, alarm);
}

bool op_score(struct request *request, struct error *error)
{
    struct inference inference;
    if (!inference_begin(request, request->detector->config.serve_latest, &inference, error) ||
        !inference_read_explain(request, &inference, error)) {
        return false;
    }
    inference.service.explains_alarms =
        events_are_heard(&request->server->subscribers, TOPIC_ALARMS, request->detector->number);

    const struct situation *situation = &inference.observation.situation;
    return inference_observe(request, &inference,
                             situation->id != NULL ? OBSERVE_TO_DECIDE
                             : situation->has_time ? OBSERVE_TO_SCORE
                                                   : OBSERVE_WHAT_IF,
                             error) &&
           inference_run(request, &inference, reply_with_score, error);
}
