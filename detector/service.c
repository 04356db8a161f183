#include "detector/service.h"

#include "detector/reasons.h"
#include "detector/traffic_watch.h"

struct service service_of(const struct snapshot *snapshot, bool latest)
{
    const struct frozen *approved = snapshot->report.approved.model;
    if (latest || approved == NULL) {
        return (struct service){snapshot, snapshot->live,
                                snapshot->status.clauses == 0 ? "learning" : "provisional",
                                snapshot->live_profile, false};
    }
    return (struct service){snapshot, approved, "approved", snapshot->approved_profile, false};
}

/* `evaluation` is the serving model's. */
static struct forecast forecast(const struct service *service, struct reader *reader,
                                struct evaluation evaluation, struct blp_limits limits,
                                struct arena *arena)
{
    const struct frozen *live = service->snapshot->live;
    double slope = service->snapshot->status.slope;
    if (slope > 0 && live != service->model) {
        frozen_evaluate(live, reader, (struct blp_query){.limits = limits}, arena, &evaluation,
                        &(struct error){0});
        blp_answer_free(&evaluation.answer);
    }
    return slope > 0 && evaluation.values != NULL && !isnan(evaluation.p)
               ? forecast_of(evaluator_steady(&live->evaluator, evaluation.rows),
                             live->evaluator.base_log_odds, slope)
               : (struct forecast){0};
}

/* Asking why never changes a score: the evaluator's figure is kept beside the engine's reasons. */
static bool score(const struct service *service, struct reader *reader, struct blp_query query,
                  bool for_decision, struct arena *arena, struct assessment *assessment,
                  struct error *error)
{
    const struct frozen *model = service->model;
    bool explains = query.wants_reasons;
    query.wants_reasons = explains || for_decision || service->explains_alarms;
    struct evaluation evaluation;
    bool good = frozen_evaluate(model, reader, query, arena, &evaluation, error);
    assessment->p = evaluation.p;
    assessment->answer = evaluation.answer;
    bool keeps_reasons =
        for_decision || (service->explains_alarms && evaluation.p >= model->program->threshold);
    /* A flat situation's values are at hand, which spares it a second reading. */
    if (good && !(evaluation.values != NULL && situation_is_flat(&reader->observation->situation) &&
                  evaluator_expects(&model->evaluator, evaluation.values))) {
        assessment->warnings =
            types_check(&model->evaluator.types, &reader->observation->situation, arena);
    }
    if (good && evaluation.values != NULL &&
        (explains || (keeps_reasons && reader->head.arity != 1))) {
        good = frozen_ask(model, reader, query, &assessment->answer, error);
    } else if (good && evaluation.values != NULL && keeps_reasons && reader->beyond_data) {
        reasons_spell(&assessment->reasons, &model->evaluator, evaluation.values, evaluation.rows);
    } else if (good && evaluation.values != NULL && keeps_reasons) {
        reasons_note(&assessment->reasons, &model->evaluator, evaluation.rows);
    }
    for (size_t i = 0; good && keeps_reasons && i < assessment->answer.reasons.count; i++) {
        reasons_add(&assessment->reasons, &assessment->answer.reasons.items[i]);
    }
    if (good) {
        assessment->readings =
            traffic_watch_read(service->profile, model, evaluation.values, reader, arena);
    }
    if (good && for_decision) {
        assessment->forecast = forecast(service, reader, evaluation, query.limits, arena);
    }
    return good;
}

/* Returns whether the steps sufficed. */
static bool fix_values(const feature_list *features, struct reader *reader, uint64_t steps,
                       struct arena *arena, struct observation *observation)
{
    struct fixed_value *values = arena_alloc(arena, features->count, sizeof *values);
    struct allowance allowance = {.limit = steps};
    size_t count = 0;
    bool whole = true;
    for (size_t i = 0; whole && i < features->count; i++) {
        struct error unused;
        struct blp_term value;
        whole = reader_value(reader, features->items[i], &allowance, &value, &unused);
        if (value.kind != BLP_UNKNOWN) {
            values[count++] =
                (struct fixed_value){features->items[i]->key, blp_term_copy(arena, value)};
        }
    }
    observation->values = values;
    observation->value_count = count;
    return whole;
}

bool service_assess(const struct service *service, struct observation *observation,
                    struct blp_query query, bool for_decision, struct arena *arena,
                    struct assessment *assessment, struct error *error)
{
    const struct snapshot *snapshot = service->snapshot;
    bool is_score = query.atom.name.kind == BLP_UNKNOWN;
    struct reader reader;
    bool good = reader_open(&reader, observation, &snapshot->world,
                            is_score ? service->model->program : NULL, error) &&
                (is_score ? score(service, &reader, query, for_decision, arena, assessment, error)
                          : frozen_ask(service->model, &reader, query, &assessment->answer, error));
    observation->forecast = assessment->forecast;
    if (good && for_decision && snapshot->changeable.count > 0) {
        assessment->cut_short =
            !fix_values(&snapshot->changeable, &reader, query.limits.steps, arena, observation);
    }
    for (size_t i = 0; i < assessment->answer.values.count; i++) {
        assessment->answer.values.items[i] =
            blp_term_copy(arena, assessment->answer.values.items[i]);
    }
    reader_close(&reader);
    return good;
}

void assessment_free(struct assessment *assessment)
{
    blp_answer_free(&assessment->answer);
    buffer_free(&assessment->reasons);
    *assessment = (struct assessment){0};
}
