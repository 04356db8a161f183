#include "learner/window/window.h"

#include "base/hash.h"
#include "blp/combine.h"

void window_init(struct window *window)
{
    *window = (struct window){.rows = mem_alloc(WINDOW_ROWS, sizeof *window->rows)};
}

void window_free(struct window *window)
{
    for (size_t i = 0; i < window->columns.count; i++) {
        column_free(&window->columns.items[i]);
    }
    free(window->columns.items);
    index_free(&window->names);
    free(window->habits.items);
    free(window->rows);
}

static uint32_t hash_name(const char *name)
{
    return (uint32_t)hash_bytes(name, strlen(name));
}

struct column *window_column(const struct window *window, const char *name)
{
    struct index_cursor cursor = index_find(&window->names, hash_name(name));
    for (uint32_t at; index_next(&cursor, &at);) {
        if (strcmp(window->columns.items[at].name, name) == 0) {
            return &window->columns.items[at];
        }
    }
    return NULL;
}

struct column *window_add_column(struct window *window, const char *name)
{
    struct column *known = window_column(window, name);
    if (known != NULL) {
        return known;
    }
    size_t at = 0;
    while (at < window->columns.count && window->columns.items[at].name != NULL) {
        at++;
    }
    if (at == window->columns.count) {
        VEC_PUSH(&window->columns, (struct column){0});
    }
    window->columns.items[at].name = mem_text(name);
    window->columns.items[at].last_known = window->seen;
    index_add(&window->names, hash_name(name), at);
    return &window->columns.items[at];
}

static bool is_field(const struct datum *datum)
{
    return datum->kind == DATUM_VALUE && datum->value.kind != BLP_UNKNOWN;
}

/* Situations mostly bring the same fields in the same order, which spares hashing their names. */
static struct column *find_by_habit(struct window *window, size_t position, const char *name)
{
    while (window->habits.count <= position) {
        VEC_PUSH(&window->habits, UINT32_MAX);
    }
    uint32_t *habit = &window->habits.items[position];
    const char *usual = *habit < window->columns.count ? window->columns.items[*habit].name : NULL;
    if (usual != NULL && strcmp(usual, name) == 0) {
        return &window->columns.items[*habit];
    }
    struct column *column = window_column(window, name);
    *habit = column != NULL ? (uint32_t)(column - window->columns.items) : UINT32_MAX;
    return column;
}

/* In passes, so that the waits for memory of several large dictionaries overlap. */
void window_read(struct window *window, const struct situation *situation)
{
    struct column *columns = window->columns.items;
    for (size_t i = 0; i < window->columns.count; i++) {
        columns[i].reading = (struct reading){0};
    }
    bool has_symbols = false;
    for (size_t i = 0; i < situation->data.count; i++) {
        const struct datum *datum = &situation->data.items[i];
        struct column *column = is_field(datum) ? find_by_habit(window, i, datum->key) : NULL;
        if (column != NULL) {
            column->reading = (struct reading){datum->value, CODE_OTHER};
            has_symbols |= datum->value.kind == BLP_SYMBOL;
            index_prefetch(&column->dictionary.index, datum->value.hash);
        }
    }
    for (size_t i = 0; has_symbols && i < window->columns.count; i++) {
        dictionary_prefetch(&columns[i].dictionary, columns[i].reading.value);
    }
    for (size_t i = 0; has_symbols && i < window->columns.count; i++) {
        struct reading *reading = &columns[i].reading;
        if (reading->value.kind == BLP_SYMBOL) {
            reading->code = dictionary_find(&columns[i].dictionary, reading->value);
        }
    }
}

struct window_row *window_append(struct window *window, const struct situation *situation,
                                 uint64_t seq, size_t max_fields)
{
    uint32_t slot = window_slot(window->seen);
    for (size_t i = 0; i < window->columns.count; i++) {
        window->columns.items[i].reading = (struct reading){0};
        column_clear(&window->columns.items[i], slot);
    }
    for (size_t i = 0; i < situation->data.count; i++) {
        const struct datum *datum = &situation->data.items[i];
        if (!is_field(datum)) {
            continue;
        }
        struct column *column = find_by_habit(window, i, datum->key);
        if (column == NULL && window->names.count >= max_fields) {
            window->values_dropped++;
            continue;
        }
        column = column != NULL ? column : window_add_column(window, datum->key);
        column_store(column, slot, datum->value);
        health_observe(&column->health, datum->value, window_gap(window, column));
        column->last_known = window->seen;
    }
    window->seen++;
    uint8_t label = (uint8_t)situation->label;
    window->rows[slot] = (struct window_row){.seq = seq, .label = label, .first_label = label};
    return &window->rows[slot];
}

struct window_row *window_find(const struct window *window, uint64_t seq)
{
    uint64_t low = window->seen - window_size(window);
    uint64_t high = window->seen;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        struct window_row *row = &window->rows[window_slot(middle)];
        if (row->seq == seq) {
            return row;
        }
        if (row->seq < seq) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

bool window_has_lost(const struct window *window, size_t column)
{
    const struct column *lost = &window->columns.items[column];
    return lost->name != NULL && window->seen - lost->last_known > WINDOW_ROWS;
}

void window_retire(struct window *window, size_t column)
{
    index_remove(&window->names, hash_name(window->columns.items[column].name), column);
    column_free(&window->columns.items[column]);
}

static void archive_row(struct archive *archive, struct window_row *row)
{
    archive_u64(archive, &row->seq);
    archive_array(archive, &row->log_odds, 1, sizeof row->log_odds);
    row->label = (uint8_t)archive_small(archive, row->label, LABEL_ANOMALY);
    row->first_label = (uint8_t)archive_small(archive, row->first_label, LABEL_ANOMALY);
    archive_array(archive, &row->first_probability, 1, sizeof row->first_probability);
    archive_array(archive, &row->weight, 1, sizeof row->weight);
    archive_bool(archive, &row->candidate_alarm);
    archive_bool(archive, &row->approved_alarm);
    archive_require(archive, row->weight >= 0 && row->weight <= 1);
    if (archive_loading(archive)) {
        window_set_log_odds(row, row->log_odds);
    }
}

void window_archive(struct archive *archive, struct window *window)
{
    archive_u64(archive, &window->seen);
    archive_u64(archive, &window->values_dropped);
    for (size_t slot = 0; slot < window_size(window); slot++) {
        archive_row(archive, &window->rows[slot]);
    }
    ARCHIVE_VEC(archive, &window->columns);
    for (size_t i = 0; i < window->columns.count && !archive->failed; i++) {
        struct column *column = &window->columns.items[i];
        column_archive(archive, column, window_size(window));
        if (archive_loading(archive) && column->name != NULL &&
            archive_require(archive, window_column(window, column->name) == NULL)) {
            index_add(&window->names, hash_name(column->name), i);
        }
    }
}
