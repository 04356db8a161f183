#include "learner/monitor/recent.h"

#include "learner/monitor/source.h"

enum { MOST_ROWS = 16384, MOST_VALUES = 1 << 18, STEPS = 16 };

/* It advances in steps, so that each example is copied only a few times. */
static uint64_t end_of(const struct window *window)
{
    uint64_t step = 1;
    while (2 * step * STEPS <= window_size(window)) {
        step *= 2;
    }
    return window->seen - window->seen % step;
}

static column_list columns_of(const struct window *window, const struct frozen *const *models,
                              size_t model_count)
{
    column_list columns = {0};
    for (size_t i = 0; i < model_count; i++) {
        for (size_t j = 0; models[i] != NULL && j < models[i]->evaluator.features.count; j++) {
            source_enlist(&columns, source_column(window, models[i]->evaluator.features.items[j]));
        }
    }
    return columns;
}

static bool is_current(const struct recent *recent, const struct window *window,
                       const column_list *columns)
{
    bool same = recent->end == end_of(window) && recent->columns.count == columns->count;
    for (size_t i = 0; same && i < columns->count; i++) {
        const struct column *column = &window->columns.items[columns->items[i]];
        same = recent->columns.items[i].key == column->feature->key &&
               recent->columns.items[i].born == column->born;
    }
    return same;
}

static void copy_column(struct recent *recent, const struct window *window,
                        const struct column *column)
{
    struct blp_term *values = arena_alloc(&recent->arena, recent->rows.count, sizeof *values);
    struct blp_term *categories = mem_alloc(column_span(column), sizeof *categories);
    for (size_t row = 0; row < recent->rows.count; row++) {
        uint32_t slot = window_slot(window, recent->rows.items[row].example);
        uint32_t cell = column->cells[slot];
        if (cell >= CELL_FIRST_CATEGORY && categories[cell].kind == BLP_UNKNOWN) {
            categories[cell] = blp_term_copy(&recent->arena, column_symbol(column, cell));
        }
        values[row] = cell_is_number(cell) ? column_value(column, slot) : categories[cell];
    }
    free(categories);
    VEC_PUSH(&recent->columns, (struct recent_column){column->feature->key, column->born, values});
}

static struct recent *copy(const struct window *window, const column_list *columns)
{
    struct recent *recent = mem_alloc(1, sizeof *recent);
    recent->end = end_of(window);
    uint64_t span = columns->count * MOST_ROWS > MOST_VALUES ? MOST_VALUES / columns->count
                    : columns->count > 0                     ? MOST_ROWS
                                                             : 0;
    uint64_t first = recent->end > window->first + span ? recent->end - span : window->first;
    for (uint64_t example = first; example < recent->end; example++) {
        const struct window_row *row = &window->rows[window_slot(window, example)];
        if (row->label != LABEL_NONE && row->weight > 0) {
            VEC_PUSH(&recent->rows,
                     (struct recent_row){example, row->weight, row->label == LABEL_ANOMALY});
        }
    }
    for (size_t i = 0; i < columns->count; i++) {
        copy_column(recent, window, &window->columns.items[columns->items[i]]);
    }
    return recent_hold(recent);
}

void recent_refresh(struct recent **recent, const struct window *window,
                    const struct frozen *const *models, size_t model_count)
{
    column_list columns = columns_of(window, models, model_count);
    if (*recent == NULL || !is_current(*recent, window, &columns)) {
        recent_release(recent);
        *recent = copy(window, &columns);
    }
    free(columns.items);
}

const struct recent_column *recent_find(const struct recent *recent, const struct feature *feature)
{
    for (size_t i = 0; i < recent->columns.count; i++) {
        if (recent->columns.items[i].key == feature->key) {
            return &recent->columns.items[i];
        }
    }
    return NULL;
}

struct recent *recent_hold(struct recent *recent)
{
    recent->holders++;
    return recent;
}

void recent_release(struct recent **recent)
{
    struct recent *held = *recent;
    *recent = NULL;
    if (held != NULL && --held->holders == 0) {
        free(held->rows.items);
        free(held->columns.items);
        arena_free(&held->arena);
        free(held);
    }
}
