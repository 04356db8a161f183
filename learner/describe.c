/* What the learner tells about itself. */
#include "base/text.h"
#include "learner/model/publish.h"
#include "learner/state.h"

struct blp_program *learner_program(const struct learner *learner)
{
    enum table_kind tables = learner->settings.tables;
    /* Without a clause nothing tells situations apart, so nothing is an alarm. */
    double threshold = learner->model.clauses.count == 0 ? 1
                       : tables == TABLES_BINARY         ? 0.5
                                                 : publish_probability(learner->alarm.log_odds);
    return publish_program(&learner->model, &learner->window, tables, threshold);
}

struct structure_record learner_structure(const struct learner *learner)
{
    const struct structure *structure = &learner->structure;
    struct structure_record record = {.number = structure->number,
                                      .born = structure->born,
                                      .size = structure_size(&structure->bodies),
                                      .hop = structure->hop};
    for (uint32_t column = 0; column < learner->window.columns.count; column++) {
        if (model_uses(&learner->model, column)) {
            VEC_PUSH(&record.fields, mem_text(learner->window.columns.items[column].name));
        }
    }
    VEC_SORT(&record.fields, text_compare);
    return record;
}

void structure_record_free(struct structure_record *record)
{
    for (size_t i = 0; i < record->fields.count; i++) {
        free(record->fields.items[i]);
    }
    free(record->fields.items);
    *record = (struct structure_record){0};
}

struct learner_status learner_status(const struct learner *learner)
{
    struct learner_status status = {
        .examples = learner->examples,
        .anomalies = learner->anomalies,
        .learned = learner->window.seen,
        .model = learner->model_number,
        .clauses = learner->model.clauses.count,
        .fields_seen = learner->window.names.count,
        .values_dropped = learner->window.values_dropped,
        .trials = learner->trials.count,
        .alpha_spent = learner->guard.spent,
        .exhausted = learner->consistent.exhausted,
        .has_rates = learner->model.clauses.count > 0 &&

                     alarm_has_rates(&learner->alarm),
        .false_rate = learner->alarm.false_rate,
        .missed_rate = learner->alarm.missed_rate,
    };
    for (uint32_t column = 0; column < learner->window.columns.count; column++) {
        status.fields_cleared += guard_has_cleared(&learner->guard, column);
    }
    return status;
}
