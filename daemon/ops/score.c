/* The score op. It reads the snapshot, and waits for neither worker. */
#include "daemon/json/answer.h"
#include "daemon/json/situation.h"
#include "daemon/ops/inquiry.h"

enum { MAX_DECISION_BACKLOG_BYTES = 64 << 20 };

/* False if the decision cannot be kept, because the disk has fallen too far behind. */
static bool log_decision(struct server *server, const struct inquiry *inquiry, double p)
{
    const struct situation *situation = &inquiry->situation;
    struct pipeline *pipeline = &server->pipeline;
    if (pipeline->decision_backlog > MAX_DECISION_BACKLOG_BYTES) {
        return false;
    }
    struct job *job = job_new(JOB_DECISION);
    job->decision = (struct decision){.id = mem_text(situation->id),
                                      .learned = inquiry->snapshot->status.learned,
                                      .model = inquiry->service.model,
                                      .p = p,
                                      .threshold = inquiry->service.assessor.program->threshold};
    situation_encode(situation, &job->decision.body);
    job->charge = sizeof *job + job->decision.body.capacity;
    pipeline->decision_backlog += job->charge;
    jobs_push(&server->for_writer, job);
    return !pipeline->store_failing;
}

static void reply_with_score(struct request *request, const struct inquiry *inquiry, double p)
{
    double threshold = inquiry->service.assessor.program->threshold;
    struct json json = reply_begin(request->out, request->tag);
    json_number(&json, "p", p);
    json_bool(&json, "alarm", p >= threshold);
    json_number(&json, "threshold", threshold);
    json_whole(&json, "model", inquiry->service.model);
    json_text(&json, "status", inquiry->service.stage);
    explanation_to_json(&json, &inquiry->query, &inquiry->answer);
    if (inquiry->situation.id != NULL && !log_decision(request->server, inquiry, p)) {
        json_bool(&json, "logged", false);
    }
    reply_end(&json);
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
    struct inquiry plain = {.snapshot = request->server->snapshot,
                            .service = request_service(request)};
    const struct assessor *assessor = &plain.service.assessor;
    if (!situation_from_json(request->json, request->arena, &plain.situation, error) ||
        !inquiry_read_wishes(request->json, &plain.query, error)) {
        return false;
    }
    double p = 0;
    if (!plain.query.wants_reasons && assessor_score_fast(assessor, &plain.situation, &p)) {
        reply_with_score(request, &plain, p);
        return true;
    }
    past_stamp(&assessor->past, &plain.situation, request->arena);
    return inquire(request, plain.service, &plain.situation, plain.query, reply_with_answer, error);
}
