/* The score op. It reads the snapshot, and waits for neither worker. */
#include "daemon/json/situation.h"
#include "daemon/ops/request.h"

enum { MAX_DECISION_BACKLOG_BYTES = 64 << 20 };

/* False if the decision cannot be kept, because the disk has fallen too far behind. */
static bool log_decision(struct server *server, const struct situation *situation, double p)
{
    struct pipeline *pipeline = &server->pipeline;
    if (pipeline->decision_backlog > MAX_DECISION_BACKLOG_BYTES) {
        return false;
    }
    struct job *job = job_new(JOB_DECISION);
    job->decision = (struct decision){.id = mem_text(situation->id),
                                      .learned = server->snapshot->status.learned,
                                      .model = server->snapshot->status.model,
                                      .p = p,
                                      .threshold = server->snapshot->program->threshold};
    situation_encode(situation, &job->decision.body);
    job->charge = sizeof *job + job->decision.body.capacity;
    pipeline->decision_backlog += job->charge;
    jobs_push(&server->for_writer, job);
    return !pipeline->store_failing;
}

bool op_score(struct request *request, struct error *error)
{
    const struct snapshot *snapshot = request->server->snapshot;
    struct situation situation;
    if (!situation_from_json(request->json, request->arena, &situation, error)) {
        return false;
    }
    double p = blp_scorer_score(snapshot->scorer, situation_field, &situation);
    struct json json = reply_begin(request->out, request->tag);
    json_number(&json, "p", p);
    json_bool(&json, "alarm", p >= snapshot->program->threshold);
    json_number(&json, "threshold", snapshot->program->threshold);
    json_whole(&json, "model", snapshot->status.model);
    json_text(&json, "status", snapshot_stage(snapshot));
    if (situation.id != NULL && !log_decision(request->server, &situation, p)) {
        json_bool(&json, "logged", false);
    }
    reply_end(&json);
    return true;
}
