/* The assert, retract and query ops. */
#include <inttypes.h>

#include "blp/text/parse.h"
#include "daemon/ops/inference.h"
#include "formats/answer.h"
#include "formats/situation.h"

/* A bad lasting fact would fail every later score, so it is refused at once. */
/* Without a starting program the only domain is our own target's, which binds no user. */
static bool check_values(const struct served_detector *detector, const struct situation *changes,
                         struct error *error)
{
    const struct blp_program *program = detector->snapshot->live->program;
    bool has_domains = detector->texts.of[TEXT_START][0] != '\0';
    for (size_t i = 0; i < changes->fact_count; i++) {
        const struct blp_fact *fact = &changes->facts[i];
        const struct blp_predicate *predicate =
            blp_program_find(program, fact->atom.name, fact->atom.arity);
        if (has_domains && predicate != NULL && predicate->kind == BLP_BAYESIAN &&
            blp_outcome_of(predicate, fact->value) == SIZE_MAX) {
            return FAIL(error, ERROR_BAD_REQUEST, "facts: a value of %s is outside its domain",
                        fact->atom.name.text);
        }
        if (i > 0 && blp_atom_equal(&fact->atom, &fact[-1].atom)) {
            return FAIL(error, ERROR_BAD_REQUEST, "facts: one atom of %s is given two values",
                        fact->atom.name.text);
        }
    }
    return true;
}

/* Facts that are still on their way to the learner are not counted. */
static bool check_room(const struct request *request, size_t added, struct error *error)
{
    uint64_t limit = request->server->config.limits.facts;
    return request->detector->snapshot->status.facts + added <= limit ||
           FAIL(error, ERROR_LIMIT,
                "too many lasting facts: the limit is %" PRIu64 " (limits.facts)", limit);
}

static bool change_facts(struct request *request, enum entry_kind kind, struct error *error)
{
    struct situation changes;
    if (!backpressure_may_teach(request->server->pipeline, error) ||
        !situation_from_json(request->json, request->arena, &changes, error)) {
        return false;
    }
    if (json_member(request->json, "facts") == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "the request has no \"facts\"");
    }
    if (kind == ENTRY_ASSERT && !(check_room(request, changes.fact_count, error) &&
                                  check_values(request->detector, &changes, error))) {
        return false;
    }
    request_teach(request, JOB_FACTS, &changes)->kind = kind;
    return true;
}

bool op_assert(struct request *request, struct error *error)
{
    return change_facts(request, ENTRY_ASSERT, error);
}

bool op_retract(struct request *request, struct error *error)
{
    return change_facts(request, ENTRY_RETRACT, error);
}

static void reply_with_posterior(struct request *request, struct inference *inference)
{
    struct json json = reply_begin(request->out, request->tag);
    posterior_to_json(&json, &inference->assessment.answer);
    json_whole(&json, "model", inference->service.model->number);
    explanation_to_json(&json, &inference->query, &inference->assessment.answer);
    reply_end(&json);
}

bool op_query(struct request *request, struct error *error)
{
    const char *text = NULL;
    struct inference inference;
    if (!json_read_text(request->json, "atom", &text, error) ||
        !inference_begin(request, request->detector->config.serve_latest, &inference, error) ||
        !inference_observe(request, &inference, OBSERVE_WHAT_IF, error) ||
        !inference_read_explain(request, &inference, error)) {
        return false;
    }
    if (text == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "query needs an \"atom\"");
    }
    if (!blp_parse_atom(text, request->arena, &inference.query.atom, error)) {
        error->code = ERROR_BAD_REQUEST;
        return FAIL_AT(error, "atom");
    }

    return inference_run(request, &inference, reply_with_posterior, error);
}
