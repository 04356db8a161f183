#include "learner/window/window.h"
#include "base/sort.h"
#include "features/compound.h"
#include "learner/settings/log_odds.h"

/* A row whose label was missed by less than this is kept with a chance in proportion, and weighted
 * up to match. Sums stay unbiased, and their variance grows by a few percent. */
static const float FAINT_SURPRISE = 0.04F;
static const float LEAST_INTEREST = 1.0F / 16;
/* A label is rare if less than one part in so many have it. */
enum { RARE_PARTS = 8 };

void window_init(struct window *window)
{
    *window = (struct window){.rows = mem_alloc(WINDOW_SLOTS, sizeof *window->rows)};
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
    members_free(&window->members);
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

uint32_t window_find_field(const struct window *window, const char *field)
{
    uint32_t found = window_find_column(window, (struct feature_text){.field = field});
    for (uint32_t at = 0; found == NO_COLUMN && window->linked > 0 && at < window->columns.count;
         at++) {
        const struct feature *feature = window->columns.items[at].feature;
        found = feature != NULL && feature->kind == FEATURE_LINK && !feature_is_count(feature) &&
                        !feature_is_compound(feature) && strcmp(feature->text.field, field) == 0
                    ? at
                    : NO_COLUMN;
    }
    return found;
}

/* The columns that share a probe read one field. If there are several, it has had several values.
 */
static void mark_one_value(struct window *window, const char *probe, size_t leaving)
{
    struct column *only = NULL;
    size_t count = 0;
    for (size_t at = 0; probe != NULL && at < window->columns.count; at++) {
        struct column *column = &window->columns.items[at];
        if (at != leaving && column->feature != NULL && column->feature->text.probe != NULL &&
            strcmp(column->feature->text.probe, probe) == 0) {
            column->is_one_value = false;
            only = column;
            count++;
        }
    }
    if (count == 1) {
        only->is_one_value = compound_takes(only->feature);
    }
}

static void enter(struct window *window, uint32_t column)
{
    const struct feature *feature = window->columns.items[column].feature;
    index_add(&window->features, feature_text_hash(feature->text), column);
    window->columns.items[column].is_one_value = feature->kind == FEATURE_FIELD;
    mark_one_value(window, feature->text.probe, NO_COLUMN);
    window->linked += feature->kind == FEATURE_LINK || feature->kind == FEATURE_HISTORY;
    window->measures += feature->kind == FEATURE_MEASURE;
    window->latest += feature_is_latest(feature);
    window->statistics += feature_is_statistic(feature);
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
    window->columns.items[at].born = window->columns.items[at].last_known = window->seen;
    window->columns.items[at].cells = mem_alloc(WINDOW_SLOTS, sizeof(uint16_t));
    enter(window, at);
    return at;
}

void window_retire(struct window *window, size_t column)
{
    const struct feature *feature = window->columns.items[column].feature;
    index_remove(&window->features, feature_text_hash(feature->text), column);
    mark_one_value(window, feature->text.probe, column);
    window->linked -= feature->kind == FEATURE_LINK || feature->kind == FEATURE_HISTORY;
    window->measures -= feature->kind == FEATURE_MEASURE;
    window->latest -= feature_is_latest(feature);
    window->statistics -= feature_is_statistic(feature);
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

static uint32_t admit_field(struct window *window, const char *name,
                            const struct background *background, size_t max_fields)
{
    struct feature_text text = {.field = name};
    bool admitted = waiting_admits(&window->waiting, feature_text_hash(text)) || window->seen == 0;
    bool full = window->features.count - window->measures >= max_fields;
    window->waiting.crowded = window->waiting.crowded || (admitted && full);
    window->values_dropped += full;
    return admitted && !full ? window_add_column(window, feature_new(text, background)) : NO_COLUMN;
}

void window_add_fields(struct window *window, const struct situation *situation,
                       const struct background *background, size_t max_fields)
{
    for (size_t i = 0; i < window->columns.count; i++) {
        window->columns.items[i].reading = (struct blp_term){0};
    }
    for (size_t i = 0; i < situation->data.count; i++) {
        const struct datum *datum = &situation->data.items[i];
        if (datum->kind != DATUM_VALUE || datum->value.kind == BLP_UNKNOWN) {
            continue;
        }
        uint32_t at = find_field(window, i, datum->key);
        if (at == NO_COLUMN && background != NULL &&
            background_allows_field(background, datum->key)) {
            at = admit_field(window, datum->key, background, max_fields);
        }
        if (at != NO_COLUMN) {
            window->columns.items[at].reading = datum->value;
            index_prefetch(&window->columns.items[at].dictionary.index, datum->value.hash);
        }
    }
}

void window_read_fields(struct window *window, const struct situation *situation)
{
    window_add_fields(window, situation, NULL, 0);
}

static void count_label(struct window *window, enum label label, enum label was)
{
    window->examples += (uint64_t)(label != LABEL_NONE) - (was != LABEL_NONE);
    window->anomalies += (uint64_t)(label == LABEL_ANOMALY) - (was == LABEL_ANOMALY);
}

float window_interest(const struct window *window, const struct window_row *row)
{
    bool anomaly = row->label == LABEL_ANOMALY;
    uint64_t alike = anomaly ? window->anomalies : window->examples - window->anomalies;
    float surprise = fabsf((float)anomaly - row->first_probability) / FAINT_SURPRISE;
    return surprise > 1 || RARE_PARTS * alike < window->examples ? 1
           : surprise > LEAST_INTEREST                           ? surprise
                                                                 : LEAST_INTEREST;
}

static void keep_if_drawn(struct window *window, uint32_t slot)
{
    struct window_row *row = &window->rows[slot];
    if (row->label == LABEL_NONE || row_luck(row) >= window_interest(window, row)) {
        return;
    }
    uint32_t place = WINDOW_ROWS + (uint32_t)(window->kept++ % KEPT_ROWS);
    window->rows[place] = *row;
    for (size_t i = 0; i < window->columns.count; i++) {
        struct column *column = &window->columns.items[i];
        if (column->feature != NULL) {
            column_copy(column, slot, place);
        }
    }
}

struct window_row *window_append(struct window *window, enum label label, uint64_t seq,
                                 uint64_t position)
{
    uint32_t slot = window_slot(window, window->seen);
    if (window_size(window) == WINDOW_ROWS) {
        keep_if_drawn(window, slot);
    }
    for (size_t i = 0; i < window->columns.count; i++) {
        struct column *column = &window->columns.items[i];
        if (column->feature != NULL) {
            column_store(column, slot, column->reading);
        }
        if (column->reading.kind != BLP_UNKNOWN) {
            health_observe(&column->health, column->reading, window_gap(window, column));
            column->last_known = window->seen;
        }
    }
    window->rows[slot] =
        (struct window_row){seq, window->seen++, position, .label = (uint8_t)label};
    window->last_seq = seq;
    count_label(window, label, LABEL_NONE);
    return &window->rows[slot];
}

/* Rows come nearly in order, and often quite so. */
void window_order(const struct window *window, slot_list *order)
{
    size_t kept = window_slots(window) - window_size(window);
    uint64_t newest = 0;
    bool sorted = true;
    order->count = 0;
    VEC_RESERVE(order, window_slots(window));
    for (size_t i = 0; i < window_slots(window); i++) {
        uint32_t slot = i < kept ? WINDOW_ROWS + (uint32_t)((window->kept - kept + i) % KEPT_ROWS)
                                 : window_slot(window, window->seen - window_slots(window) + i);
        order->items[order->count] = slot;
        order->count += window->rows[slot].label != LABEL_NONE;
        sorted = sorted && window->rows[slot].position >= newest;
        newest = window->rows[slot].position > newest ? window->rows[slot].position : newest;
    }
    uint64_t *keys = sorted ? NULL : mem_alloc(order->count, sizeof *keys);
    for (size_t i = 0; !sorted && i < order->count; i++) {
        uint64_t age = newest - window->rows[order->items[i]].position;
        keys[i] = (age < UINT32_MAX ? UINT32_MAX - age : 0) << 32 | order->items[i];
    }
    sort_by_upper_half(keys, sorted ? 0 : order->count);
    for (size_t i = 0; !sorted && i < order->count; i++) {
        order->items[i] = (uint32_t)keys[i];
    }
    free(keys);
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
    for (size_t slot = WINDOW_ROWS; slot < window_slots(window); slot++) {
        if (window->rows[slot].seq == seq) {
            window->rows[slot].label = (uint8_t)label;
            return &window->rows[slot];
        }
    }
    return NULL;
}

void window_recut(struct window *window)
{
    for (size_t i = 0; i < window->columns.count; i++) {
        column_recut(&window->columns.items[i], window_slots(window));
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
    archive_u64(archive, &row->example);
    archive_u64(archive, &row->position);
    float *const figures[] = {&row->offset, &row->first_probability, &row->first_effect,
                              &row->taint, &row->weight};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        archive_array(archive, figures[i], 1, sizeof(float));
        archive_require(archive, fabsf(*figures[i]) <= 4 * FURTHEST_PRINTED);
    }
    row->label = (uint8_t)archive_small(archive, row->label, LABEL_ANOMALY);
    archive_bool(archive, &row->biased);
    archive_bool(archive, &row->candidate_alarm);
    archive_bool(archive, &row->approved_alarm);
    archive_require(archive, row->weight >= 0 && row->weight <= 1 && row->first_probability >= 0 &&
                                 row->first_probability <= 1);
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
    archive_u64(archive, &window->kept);
    archive_require(archive, window->first <= window->seen &&
                                 (window->kept == 0 || window_size(window) == WINDOW_ROWS));
    waiting_archive(archive, &window->waiting);
    for (size_t slot = 0; slot < window_slots(window); slot++) {
        archive_row(archive, &window->rows[slot]);
    }
    for (size_t i = 0; i < window->columns.count && !archive->failed; i++) {
        if (window->columns.items[i].feature != NULL) {
            column_archive_rows(archive, &window->columns.items[i], window_slots(window));
        }
    }
}

void window_archive_picks(struct archive *archive, struct window *window)
{
    for (size_t slot = 0, count = archive_count(archive, window_slots(window)); slot < count;
         slot++) {
        archive_u64(archive,
                    slot < window_slots(window) ? &window->rows[slot].picked_for : &(uint64_t){0});
    }
}
