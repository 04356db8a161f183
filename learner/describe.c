/* What the learner tells about itself. */
#include "base/text.h"
#include "learner/publish/publish.h"
#include "learner/state.h"
#include "learner/stock.h"

struct blp_program *learner_program(const struct learner *learner)
{
    struct publisher publisher = learner_publisher(learner);
    return publish_program(&publisher, stock_threshold(learner));
}

struct assessor learner_assessor(const struct learner *learner)
{
    return assessor_new(learner_program(learner), learner->knowledge, &learner->past);
}

static void add_field(struct structure_record *record, const char *name, size_t length)
{
    for (size_t i = 0; i < record->fields.count; i++) {
        if (strncmp(record->fields.items[i], name, length) == 0 &&
            record->fields.items[i][length] == '\0') {
            return;
        }
    }
    char *copy = mem_alloc(length + 1, 1);
    VEC_PUSH(&record->fields, memcpy(copy, name, length));
}

/* The inputs that the expert's kept clauses and rules read. */
static void add_inputs(struct structure_record *record, const struct blp_body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        if (literal->subject == BLP_OF_AGGREGATE) {
            add_inputs(record, &literal->aggregate.body);
        } else if (literal->predicate != NULL && literal->predicate->kind == BLP_INPUT) {
            add_field(record, literal->atom.name.text, strlen(literal->atom.name.text));
        }
    }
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
            struct feature_name name =
                feature_name_parse(learner->window.columns.items[column].name);
            add_field(&record, name.field, name.field_length);
        }
    }
    for (size_t i = 0; learner->start.kept != NULL && i < learner->start.kept->clauses.count; i++) {
        add_inputs(&record, &learner->start.kept->clauses.items[i].body);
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
        .candidate =
            learner->monitor.candidate.model != NULL ? learner->monitor.candidate.model->number : 0,
        .clauses = stock_clauses(learner),
        .facts = blp_facts_count(&learner->knowledge->facts),
        .unread = learner->unread,
        .features_abandoned = learner->features.abandoned,
        .fields_seen = learner->window.names.count,
        .values_dropped = learner->window.values_dropped,
        .trials = learner->trials.count,
        .alpha_spent = learner->guard.spent,
        .exhausted = learner->consistent.exhausted,
        .has_rates = stock_clauses(learner) > 0 &&

                     alarm_has_rates(&learner->alarm),
        .false_rate = learner->alarm.false_rate,
        .missed_rate = learner->alarm.missed_rate,
    };
    for (uint32_t column = 0; column < learner->window.columns.count; column++) {
        status.fields_cleared += guard_has_cleared(&learner->guard, column);
    }
    return status;
}
