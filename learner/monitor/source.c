#include "learner/monitor/source.h"

/* A field with more codes is likely an id, and new ones are no fault. */
enum { FEW_CODES = 100 };

static size_t name_length(const struct feature *feature)
{
    const char *field = feature->text.field;
    const char *dot = feature->kind == FEATURE_HISTORY ? strrchr(field, '.') : NULL;
    return dot != NULL ? (size_t)(dot - field) : strlen(field);
}

char *source_name(const struct feature *feature)
{
    char *name = mem_text(feature->text.field);
    name[name_length(feature)] = '\0';
    return name;
}

column_list source_siblings(const struct window *window, uint32_t column)
{
    const struct feature *own = window->columns.items[column].feature;
    size_t length = name_length(own);
    column_list siblings = {0};
    VEC_PUSH(&siblings, column);
    for (uint32_t at = 0;
         (own->kind == FEATURE_HISTORY || feature_is_count(own)) && at < window->columns.count;
         at++) {
        const struct feature *other = window->columns.items[at].feature;
        if (at != column && other != NULL && other->kind == own->kind &&
            name_length(other) == length &&
            strncmp(other->text.field, own->text.field, length) == 0) {
            VEC_PUSH(&siblings, at);
        }
    }
    return siblings;
}

bool source_was_there(const struct window *window, const column_list *siblings, uint32_t slot)
{
    for (size_t i = 0; i < siblings->count; i++) {
        const struct column *column = &window->columns.items[siblings->items[i]];
        if (column->cells[slot] != CELL_UNKNOWN &&
            !(feature_is_count(column->feature) && cell_is_number(column->cells[slot]) &&
              column->numbers[slot] == 0)) {
            return true;
        }
    }
    return false;
}

uint32_t source_column(const struct window *window, const struct feature *feature)
{
    for (uint32_t at = 0; at < window->columns.count; at++) {
        const struct feature *own = window->columns.items[at].feature;
        if (own != NULL && own->key == feature->key) {
            return at;
        }
    }
    return NO_COLUMN;
}

bool source_enlist(column_list *columns, uint32_t column)
{
    bool is_new = column != NO_COLUMN;
    for (size_t i = 0; i < columns->count; i++) {
        is_new = is_new && columns->items[i] != column;
    }
    if (is_new) {
        VEC_PUSH(columns, column);
    }
    return column != NO_COLUMN;
}

static bool enlist_field(column_list *columns, const struct window *window, const char *field)
{
    return source_enlist(columns,
                         window_find_column(window, (struct feature_text){.field = field}));
}

/* The fields that it reads, at any depth, and its entity by way of that one's history. */
static void enlist_statistic(column_list *columns, const struct window *window,
                             const struct named_statistic *statistic)
{
    bool reads_position = statistic->is.kind >= STAT_DISTANCE && statistic->is.kind <= STAT_NEAREST;
    bool has_role = statistic->role == NULL;
    for (uint32_t at = 0; at < window->columns.count; at++) {
        const struct feature *feature = window->columns.items[at].feature;
        if (feature == NULL || feature->kind == FEATURE_MEASURE) {
            continue;
        }
        const char *name = feature->text.field;
        bool is_role = !has_role && feature->kind == FEATURE_HISTORY &&
                       name_length(feature) == strlen(statistic->role) &&
                       strncmp(name, statistic->role, name_length(feature)) == 0;
        bool is_field = statistic->field != NULL && feature->kind != FEATURE_HISTORY &&
                        !feature_is_count(feature) && strcmp(name, statistic->field) == 0 &&
                        window->columns.items[at].dictionary.entries.count < FEW_CODES;
        if (is_role || is_field || (reads_position && slot_traits_of_name(name) != 0)) {
            source_enlist(columns, at);
        }
        has_role = has_role || is_role;
    }
}

column_list source_columns(const struct window *window, const struct frozen *model)
{
    const struct evaluator *evaluator = &model->evaluator;
    column_list columns = {0};
    for (size_t i = 0; i < evaluator->features.count; i++) {
        const struct feature *feature = evaluator->features.items[i];
        bool gives_way = feature->kind == FEATURE_MEASURE;
        for (size_t j = 0; j < feature->measure.field_count; j++) {
            gives_way =
                feature->measure.kind != MEASURE_BEFORE &&
                source_enlist(&columns, window_find_field(window, feature->measure.fields[j])) &&
                gives_way;
        }
        if (feature_is_statistic(feature)) {
            enlist_statistic(&columns, window, &feature->measure.statistic);
        } else if (!gives_way) {
            source_enlist(&columns, source_column(window, feature));
        }
    }
    for (size_t i = 0; !evaluator->is_whole && i < evaluator->types.members.count; i++) {
        enlist_field(&columns, window, evaluator->types.members.items[i].key);
    }
    return columns;
}
