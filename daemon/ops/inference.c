#include "daemon/ops/inference.h"

#include "daemon/ops/observing.h"
#include "daemon/ops/ops.h"
#include "daemon/system/clock.h"

/* About a fifth of a millisecond. */
static const struct blp_limits QUICK = {.steps = 4000, .cells = 8000};

/* An inference that owns everything it reads, away from the loop. */
struct pooled_inference {
    uv_work_t work;
    struct server *server;
    struct job *job; /* holds the tag and the place of the reply */
    struct served_detector *detector;
    inference_callback *conclude;
    struct inference inference;
    struct arena arena;
    struct decision kept; /* the observation, encoded */
    bool answered;
    struct error error;
};

bool inference_begin(struct request *request, bool latest, struct inference *inference,
                     struct error *error)
{
    struct snapshot *snapshot = request->detector->snapshot;
    *inference = (struct inference){snapshot, .service = service_of(snapshot, latest)};
    return request_read_situation(request, &inference->observation.situation, error);
}

bool inference_observe(struct request *request, struct inference *inference,
                       enum observing_purpose purpose, struct error *error)
{
    const cJSON *observe = json_member(request->json, "observe");
    const cJSON *clock = json_member(request->json, "clock");
    if ((observe != NULL && !cJSON_IsBool(observe)) || (clock != NULL && !cJSON_IsBool(clock))) {
        return JSON_WRONG_TYPE(observe != NULL && !cJSON_IsBool(observe) ? observe : clock,
                               "true or false", error);
    }
    purpose = cJSON_IsFalse(observe) ? OBSERVE_WHAT_IF : purpose;
    struct situation situation = inference->observation.situation;
    inference->observation = observing_observe(request->server, request->detector, &situation,
                                               purpose, cJSON_IsFalse(clock), request->arena);
    inference->for_decision = purpose == OBSERVE_TO_DECIDE;
    inference->is_unwatched = cJSON_IsFalse(observe);
    return true;
}

bool inference_read_explain(const struct request *request, struct inference *inference,
                            struct error *error)
{
    const cJSON *explain = json_member(request->json, "explain");
    struct blp_query *query = &inference->query;
    query->wants_graphviz =
        cJSON_IsString(explain) && strcmp(explain->valuestring, "graphviz") == 0;
    query->wants_reasons = query->wants_graphviz || cJSON_IsTrue(explain);
    if (explain != NULL && !query->wants_graphviz && !cJSON_IsBool(explain)) {
        return FAIL(error, ERROR_BAD_REQUEST, "\"explain\" must be true, false or \"graphviz\"");
    }
    return !query->wants_reasons ||
           caller_may(&request->client->caller, role_grants(MAY_READ), "explain", error);
}

static bool ask(struct inference *inference, struct arena *arena, struct error *error)
{
    return service_assess(&inference->service, &inference->observation, inference->query,
                          inference->for_decision, arena, &inference->assessment, error);
}

static void run_pooled(uv_work_t *work)
{
    struct pooled_inference *pooled = work->data;
    pooled->answered = ask(&pooled->inference, &pooled->arena, &pooled->error);
}

static void finish_pooled(uv_work_t *work, int status)
{
    (void)status;
    struct pooled_inference *pooled = work->data;
    struct server *server = pooled->server;
    struct job *job = pooled->job;
    struct request request = {.server = server,
                              .detector = pooled->detector,
                              .arena = &pooled->arena,
                              .tag = job->tag,
                              .out = &job->reply};
    if (!server->is_serving) {
        pooled->answered = FAIL(&pooled->error, ERROR_IO, "the daemon is stopping");
    }
    if (pooled->answered) {
        pooled->conclude(&request, &pooled->inference);
    } else {
        ops_refuse(server, &job->reply, job->tag, &pooled->error);
    }
    if (request.job != NULL) {
        server_submit(server, request.job, job->awaiter);
    } else {
        job->awaiter->deliver(job->awaiter, &job->reply);
    }
    server_post(server);

    job_free(job);
    assessment_free(&pooled->inference.assessment);
    snapshot_release(pooled->inference.snapshot);
    arena_free(&pooled->arena);
    decision_free(&pooled->kept);
    free(pooled);
    server_wake(server);
}

static void send_to_pool(struct request *request, const struct inference *inference,
                         inference_callback *conclude)
{
    struct pooled_inference *pooled = mem_alloc(1, sizeof *pooled);
    pooled->work.data = pooled;
    pooled->server = request->server;
    pooled->job = request_defer(request, JOB_INFERENCE);
    pooled->detector = request->detector;
    pooled->conclude = conclude;
    pooled->inference = (struct inference){
        snapshot_hold(inference->snapshot), inference->service, .query = inference->query,
        .for_decision = inference->for_decision, .is_unwatched = inference->is_unwatched};
    pooled->inference.query.limits = inference->snapshot->report.settings.limits;

    struct observation *copy = &pooled->inference.observation;
    decision_keep(&pooled->kept, &inference->observation);
    observation_decode(&pooled->kept.body, &pooled->kept.features, &pooled->arena, copy);
    copy->situation.id = pooled->kept.id;
    copy->novelty.is_repeat = inference->observation.novelty.is_repeat;
    copy->situation.label = inference->observation.situation.label;

    struct blp_atom *atom = &pooled->inference.query.atom;
    struct blp_term *args = arena_copy(&pooled->arena, atom->args, atom->arity, sizeof *args);
    for (size_t i = 0; i < atom->arity; i++) {
        args[i] = blp_term_copy(&pooled->arena, args[i]);
    }
    *atom = (struct blp_atom){blp_term_copy(&pooled->arena, atom->name), args, atom->arity};
    uv_queue_work(request->server->loop, &pooled->work, run_pooled, finish_pooled);
}

bool inference_run(struct request *request, struct inference *inference,
                   inference_callback *conclude, struct error *error)
{
    struct blp_limits allowed = inference->snapshot->report.settings.limits;
    inference->query.limits =
        (struct blp_limits){allowed.steps < QUICK.steps ? allowed.steps : QUICK.steps,
                            allowed.cells < QUICK.cells ? allowed.cells : QUICK.cells};
    bool answered = ask(inference, request->arena, error);
    if (answered ? inference->assessment.cut_short : error->code == ERROR_LIMIT) {
        send_to_pool(request, inference, conclude);
    } else if (answered) {
        conclude(request, inference);
    }
    assessment_free(&inference->assessment);
    return answered || request->job != NULL;
}
