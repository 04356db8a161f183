#include "learner/window/window.h"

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
    index_free(&window->features);
    free(window->last_order.items);
    free(window->rows);
}

uint32_t window_find_column(const struct window *window, struct feature_text text)
{
    struct index_cursor cursor = index_find(&window->features, feature_text_hash(text));
    for (uint32_t at; index_next(&cursor, &at);) {
        if (feature_text_equal(window->columns.items[at].feature->text, text)) {
            return at;
        }
    }
    return NO_COLUMN;
}

static void enter(struct window *window, uint32_t column)
{
    const struct feature *feature = window->columns.items[column].feature;
    index_add(&window->features, feature_text_hash(feature->text), column);
    window->derived += feature->kind != FEATURE_FIELD;
}

uint32_t window_add_column(struct window *window, struct feature *feature)
{
    uint32_t at = window_find_column(window, feature->text);
    if (at != NO_COLUMN) {
        feature_release(feature);
        return at;
    }
    for (at = 0; at < window->columns.count && window->columns.items[at].feature != NULL;) {
        at++;
    }
    if (at == window->columns.count) {
        VEC_PUSH(&window->columns, (struct column){0});
    }
    window->columns.items[at].feature = feature;
    window->columns.items[at].last_known = window->seen;
    enter(window, at);
    return at;
}

void window_retire(struct window *window, size_t column)
{
    const struct feature *feature = window->columns.items[column].feature;
    index_remove(&window->features, feature_text_hash(feature->text), column);
    window->derived -= feature->kind != FEATURE_FIELD;
    column_free(&window->columns.items[column]);
}

/* Situations mostly bring the same fields in the same order, which spares hashing their names. */
static uint32_t find_field(struct window *window, size_t position, const char *name)
{
    while (window->last_order.count <= position) {
        VEC_PUSH(&window->last_order, NO_COLUMN);
    }
    uint32_t *last = &window->last_order.items[position];
    const struct feature *usual =
        *last < window->columns.count ? window->columns.items[*last].feature : NULL;
    if (usual == NULL || usual->kind != FEATURE_FIELD || strcmp(usual->text.field, name) != 0) {
        *last = window_find_column(window, (struct feature_text){.field = name});
    }
    return *last;
}

void window_add_fields(struct window *window, const struct situation *situation,
                       const struct background *background, size_t max_fields)
{
    for (size_t i = 0; i < window->columns.count; i++) {
        window->columns.items[i].reading = (struct reading){0};
    }
    for (size_t i = 0; i < situation->data.count; i++) {
        const struct datum *datum = &situation->data.items[i];
        if (datum->kind != DATUM_VALUE || datum->value.kind == BLP_UNKNOWN) {
            continue;
        }
        uint32_t at = find_field(window, i, datum->key);
        if (at == NO_COLUMN && background != NULL &&
            background_allows_field(background, datum->key)) {
            window->values_dropped += window->features.count >= max_fields;
            at = window->features.count >= max_fields
                     ? at
                     : window_add_column(
                           window,
                           feature_new((struct feature_text){.field = datum->key}, background));
        }
        if (at != NO_COLUMN) {
            window->columns.items[at].reading.value = datum->value;
            index_prefetch(&window->columns.items[at].dictionary.index, datum->value.hash);
        }
    }
}

void window_read_fields(struct window *window, const struct situation *situation)
{
    window_add_fields(window, situation, NULL, 0);
}

/* In passes, so that the waits for memory of several large dictionaries overlap. */
void window_look_up(struct window *window)
{
    struct column *columns = window->columns.items;
    for (size_t i = 0; i < window->columns.count; i++) {
        if (columns[i].reading.value.kind == BLP_SYMBOL) {
            dictionary_prefetch(&columns[i].dictionary, columns[i].reading.value);
        }
    }
    for (size_t i = 0; i < window->columns.count; i++) {
        struct reading *reading = &columns[i].reading;
        reading->code = reading->value.kind == BLP_SYMBOL
                            ? dictionary_find(&columns[i].dictionary, reading->value)
                            : CODE_OTHER;
    }
}

static void count_label(struct window *window, enum label label, enum label was)
{
    window->examples += (uint64_t)(label != LABEL_NONE) - (was != LABEL_NONE);
    window->anomalies += (uint64_t)(label == LABEL_ANOMALY) - (was == LABEL_ANOMALY);
}

struct window_row *window_append(struct window *window, enum label label, uint64_t seq)
{
    uint32_t slot = window_slot(window, window->seen);
    for (size_t i = 0; i < window->columns.count; i++) {
        struct column *column = &window->columns.items[i];
        struct blp_term value = column->reading.value;
        column_clear(column, slot);
        if (value.kind != BLP_UNKNOWN) {
            column_store(column, slot, value);
            health_observe(&column->health, value, window_gap(window, column));
            column->last_known = window->seen;
        }
    }
    window->seen++;
    window->last_seq = seq;
    count_label(window, label, LABEL_NONE);
    window->rows[slot] =
        (struct window_row){.seq = seq, .label = (uint8_t)label, .first_label = (uint8_t)label};
    return &window->rows[slot];
}

struct window_row *window_relabel(struct window *window, uint64_t seq, enum label label,
                                  enum label was)
{
    count_label(window, label, was);
    uint64_t low = window->seen - window_size(window);
    uint64_t high = window->seen;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        struct window_row *row = &window->rows[window_slot(window, middle)];
        if (row->seq == seq) {
            row->label = (uint8_t)label;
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

void window_recut(struct window *window, bool only_new)
{
    for (size_t i = 0; i < window->columns.count; i++) {
        struct column *column = &window->columns.items[i];
        if ((column->cuts.count == 0 || !only_new) && column_cuts_are_stale(column)) {
            column_recut(column, window_size(window), window->seen);
        }
    }
}

bool window_has_lost(const struct window *window, size_t column)
{
    const struct column *lost = &window->columns.items[column];
    return lost->feature != NULL && window->seen - lost->last_known > WINDOW_ROWS;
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

void window_archive_columns(struct archive *archive, struct window *window,
                            const struct background *background)
{
    archive_u64(archive, &window->seen);
    archive_u64(archive, &window->last_seq);
    archive_u64(archive, &window->examples);
    archive_u64(archive, &window->anomalies);
    archive_u64(archive, &window->values_dropped);
    window->first = archive_loading(archive) ? window->seen : window->first;
    ARCHIVE_VEC(archive, &window->columns);
    for (uint32_t i = 0; i < window->columns.count && !archive->failed; i++) {
        struct column *column = &window->columns.items[i];
        column_archive(archive, column, background);
        if (archive_loading(archive) && column->feature != NULL &&
            archive_require(archive,
                            window_find_column(window, column->feature->text) == NO_COLUMN)) {
            enter(window, i);
        }
    }
}

void window_archive_rows(struct archive *archive, struct window *window)
{
    archive_u64(archive, &window->first);
    archive_require(archive, window->first <= window->seen);
    for (size_t slot = 0; slot < window_size(window); slot++) {
        archive_row(archive, &window->rows[slot]);
    }
    for (size_t i = 0; i < window->columns.count && !archive->failed; i++) {
        column_archive_rows(archive, &window->columns.items[i], window_size(window));
    }
}
