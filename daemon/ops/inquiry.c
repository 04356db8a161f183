#include "daemon/ops/inquiry.h"

#include "daemon/ops/ops.h"
#include "daemon/socket/connection.h"

/* About a fifth of a millisecond. */
static const struct blp_limits QUICK = {.steps = 4000, .cells = 8000};

/* An inquiry that owns everything it reads, away from the loop. */
struct errand {
    uv_work_t work;
    struct job *job; /* holds the tag and the place of the reply */
    struct detector *detector;
    inquiry_conclusion *conclude;
    struct inquiry inquiry;
    struct arena arena;
    struct buffer situation_bytes;
    bool answered;
    struct error error;
};

bool inquiry_read_wishes(const struct request *request, struct inquiry *inquiry,
                         struct error *error)
{
    const cJSON *explain = json_member(request->json, "explain");
    struct blp_query *query = &inquiry->query;
    query->wants_graphviz =
        cJSON_IsString(explain) && strcmp(explain->valuestring, "graphviz") == 0;
    inquiry->explains = query->wants_reasons = query->wants_graphviz || cJSON_IsTrue(explain);
    if (explain != NULL && !query->wants_graphviz && !cJSON_IsBool(explain)) {
        return FAIL(error, ERROR_BAD_REQUEST, "\"explain\" must be true, false or \"graphviz\"");
    }
    return !inquiry->explains ||
           caller_may(request->caller, role_grants(MAY_READ), "explain", error);
}

static bool ask(struct inquiry *inquiry, struct arena *arena, struct error *error)
{
    return assessor_ask(&inquiry->service.assessor, &inquiry->situation, inquiry->query,
                        &inquiry->answer, arena, error);
}

static void run_errand(uv_work_t *work)
{
    struct errand *errand = work->data;
    errand->answered = ask(&errand->inquiry, &errand->arena, &errand->error);
}

static void finish_errand(uv_work_t *work, int status)
{
    (void)status;
    struct errand *errand = work->data;
    struct server *server = work->loop->data;
    struct job *job = errand->job;
    struct request request = {.server = server,
                              .detector = errand->detector,
                              .arena = &errand->arena,
                              .tag = job->tag,
                              .out = &job->reply};
    if (server->phase != SERVER_RUNNING) {
        errand->answered = FAIL(&errand->error, ERROR_IO, "the daemon is stopping");
    }
    if (errand->answered) {
        errand->conclude(&request, &errand->inquiry);
    } else {
        ops_refuse(server, &job->reply, job->tag, &errand->error);
    }
    if (request.job != NULL) {
        server_submit(server, request.job, job->awaiter);
    } else {
        job->awaiter->deliver(job->awaiter, &job->reply);
    }
    server_post(server);

    job_free(job);
    blp_answer_free(&errand->inquiry.answer);
    snapshot_release(errand->inquiry.snapshot);
    arena_free(&errand->arena);
    buffer_free(&errand->situation_bytes);
    free(errand);
    connections_serve(server);
}

static void send_errand(struct request *request, const struct inquiry *inquiry,
                        inquiry_conclusion *conclude)
{
    struct errand *errand = mem_alloc(1, sizeof *errand);
    errand->work.data = errand;
    errand->job = request_defer(request, JOB_INQUIRY);
    errand->detector = request->detector;
    errand->conclude = conclude;
    errand->inquiry = (struct inquiry){snapshot_hold(inquiry->snapshot), inquiry->service,
                                       .query = inquiry->query, .explains = inquiry->explains};
    errand->inquiry.query.limits = inquiry->snapshot->report.settings.limits;

    const struct situation *original = &inquiry->situation;
    struct situation *copy = &errand->inquiry.situation;
    situation_encode(original, &errand->situation_bytes);
    situation_decode(errand->situation_bytes.data, errand->situation_bytes.length, &errand->arena,
                     copy);
    copy->id = original->id != NULL ? arena_text(&errand->arena, original->id, strlen(original->id))
                                    : NULL;
    copy->label = original->label;

    struct blp_atom *atom = &errand->inquiry.query.atom;
    struct blp_term *args = arena_copy(&errand->arena, atom->args, atom->arity, sizeof *args);
    for (size_t i = 0; i < atom->arity; i++) {
        args[i] = blp_term_copy(&errand->arena, args[i]);
    }
    *atom = (struct blp_atom){blp_term_copy(&errand->arena, atom->name), args, atom->arity};
    uv_queue_work(&request->server->loop, &errand->work, run_errand, finish_errand);
}

bool inquire(struct request *request, struct inquiry *inquiry, inquiry_conclusion *conclude,
             struct error *error)
{
    struct blp_limits allowed = inquiry->snapshot->report.settings.limits;
    inquiry->query.limits =
        (struct blp_limits){allowed.steps < QUICK.steps ? allowed.steps : QUICK.steps,
                            allowed.cells < QUICK.cells ? allowed.cells : QUICK.cells};
    bool answered = ask(inquiry, request->arena, error);
    if (answered) {
        conclude(request, inquiry);
    } else if (error->code == ERROR_LIMIT) {
        send_errand(request, inquiry, conclude);
    }
    blp_answer_free(&inquiry->answer);
    return answered || request->job != NULL;
}
