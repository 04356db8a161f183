#include "learner/publish/fields.h"

#include "base/text.h"

static void add_field(field_list *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (strcmp(fields->items[i], name) == 0) {
            return;
        }
    }
    VEC_PUSH(fields, mem_text(name));
}

static void add_names(field_list *fields, const struct feature *feature)
{
    const char *const *names = NULL;
    for (size_t i = feature_fields(feature, &names); i-- > 0;) {
        add_field(fields, names[i]);
    }
}

static void add_inputs(field_list *fields, const struct blp_clause *clause,
                       const struct blp_body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        if (literal->subject == BLP_OF_AGGREGATE) {
            add_inputs(fields, clause, &literal->aggregate.body);
        } else if (measure_of(literal).kind != MEASURE_NONE) {
            struct feature *feature = feature_of_literal(clause, literal);
            add_names(fields, feature);
            feature_release(feature);
        } else if (literal->predicate != NULL && literal->predicate->kind == BLP_INPUT) {
            add_field(fields, literal->atom.name.text);
        }
    }
}

field_list publish_fields(const struct publisher *publisher)
{
    field_list fields = {0};
    const struct blp_program *kept = publisher->start->kept;
    for (uint32_t column = 0; column < publisher->window->columns.count; column++) {
        if (model_uses(publisher->model, column)) {
            add_names(&fields, publisher->window->columns.items[column].feature);
        }
    }
    for (size_t i = 0; kept != NULL && i < kept->clauses.count; i++) {
        add_inputs(&fields, &kept->clauses.items[i], &kept->clauses.items[i].body);
    }
    VEC_SORT(&fields, text_compare);
    return fields;
}

void fields_free(field_list *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        free(fields->items[i]);
    }
    free(fields->items);
    *fields = (field_list){0};
}
