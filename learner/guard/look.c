#include "learner/guard/look.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "learner/guard/shuffle.h"

/* Fewer distinct values than these are a kind of thing, and not things. */
enum { FEWEST_NAMED = 3, FEWEST_NUMBERED = 8 };
/* A field of categories is only said to belong to one with so many times its values, or two near
 * copies would hold each other up. */
static const double FINER = 1.25;

/* A field belongs to an entity if it is so much like that entity's last value. */
static const double BELONGING = 0.35;

struct look {
    const struct window *window;
    uint32_t column;
    slot_list slots;
    struct series series;
    uint64_t *keys;    /* scratch */
    uint32_t *threads; /* of the entity that it belongs to most */
    size_t thread_count;
};

/* By slot, the entity that the probe has sighted, or 0. */
static uint64_t *find_units(const struct window *window, const struct probe *probe)
{
    uint64_t *units = mem_alloc(WINDOW_SLOTS, sizeof *units);
    for (size_t i = 0; i < probe->sightings.count; i++) {
        const struct sighting *seen = &probe->sightings.items[i];
        if (seen->example < window->seen && seen->example + window_size(window) >= window->seen) {
            units[window_slot(window, seen->example)] = seen->unit | 1;
        }
    }
    return units;
}

/* Entities that never recur leave it open what else the field may belong to. */
static void thread_by_unit(struct look *look, const uint64_t *units)
{
    look->keys = mem_alloc(look->slots.count, sizeof *look->keys);
    look->threads = mem_alloc(look->slots.count, sizeof *look->threads);
    for (size_t i = 0; i < look->slots.count; i++) {
        look->keys[i] = units[look->slots.items[i]];
    }
    look->thread_count = number_keys(look->keys, look->slots.count, look->threads);
    if (look->thread_count == look->slots.count) {
        free(look->keys);
        free(look->threads);
        *look = (struct look){look->window, look->column, look->slots, .series = look->series};
    }
}

static struct look look_open(struct evidence evidence, uint32_t at)
{
    const struct window *window = evidence.window;
    const slot_list *slots = evidence.slots;
    const struct column *column = &window->columns.items[at];
    struct look look = {window, at, .series = series_new(slots->count, column_span(column))};
    VEC_RESERVE(&look.slots, slots->count);
    /* That a field has no statistic yet tells only of the count of events. */
    enum statistic_kind kind = column->feature->measure.statistic.is.kind;
    bool needs_value = kind >= STAT_SUM && kind <= STAT_CHANGE;
    uint64_t *units = evidence.probe != NULL ? find_units(window, evidence.probe) : NULL;
    for (size_t i = 0; i < slots->count; i++) {
        uint32_t slot = slots->items[i];
        const struct window_row *row = &window->rows[slot];
        if (slot < WINDOW_ROWS && row->example >= evidence.since &&
            (units == NULL || units[slot] != 0) &&
            !(needs_value && column->cells[slot] == CELL_UNKNOWN)) {

            look.series.cells[look.slots.count] = column->cells[slot];
            look.series.numbers[look.slots.count] =
                column->numbers != NULL ? column->numbers[slot] : 0;
            look.slots.items[look.slots.count++] = slot;
        }
    }
    look.series.count = look.slots.count;
    if (units != NULL) {
        thread_by_unit(&look, units);
    }
    free(units);
    return look;
}

static void look_close(struct look *look)
{
    series_free(&look->series);
    free(look->slots.items);
    free(look->keys);
    free(look->threads);
}

/* Numbers a column's distinct values, and returns how many. 0 if it has fractions, and so is no id.
 */
static size_t number_values(struct look *look, const struct column *column, uint32_t *numbers)
{
    for (size_t i = 0; i < look->slots.count; i++) {
        uint32_t slot = look->slots.items[i];
        bool is_number = column->numbers != NULL && cell_is_number(column->cells[slot]);
        double number = is_number ? column->numbers[slot] : column->cells[slot] + 0.5;
        if (is_number && number != floor(number)) {
            return 0;
        }
        memcpy(&look->keys[i], &number, sizeof number);
    }
    return number_keys(look->keys, look->slots.count, numbers);
}

/* Any field of names or whole numbers may be an entity's id, declared or not. */
static bool find_threads(struct look *look)
{
    if (look->keys != NULL) {
        return look->thread_count > 0;
    }
    const struct column *own = &look->window->columns.items[look->column];
    uint32_t *trial = mem_alloc(look->slots.count, sizeof *trial);
    look->keys = mem_alloc(look->slots.count, sizeof *look->keys);
    look->threads = mem_alloc(look->slots.count, sizeof *look->threads);
    double finer = FINER * (double)number_values(look, own, trial);
    double most = BELONGING;
    for (uint32_t at = 0; at < look->window->columns.count; at++) {
        const struct column *other = &look->window->columns.items[at];
        bool is_entity =
            other->feature != NULL && other->feature->measure.statistic.is.kind == STAT_ENTITY;
        bool named = other->numbers == NULL || is_entity;
        size_t count = at != look->column && other->feature != NULL &&
                               (other->feature->kind != FEATURE_MEASURE || is_entity) &&
                               other->feature->kind != FEATURE_HISTORY
                           ? number_values(look, other, trial)
                           : 0;
        if (count < (named ? FEWEST_NAMED : FEWEST_NUMBERED) ||
            ((double)count < finer && !(named && own->numbers != NULL))) {
            continue;
        }
        double clustering = series_clustering(&look->series, trial, count);
        if (clustering > most) {
            uint32_t *worse = look->threads;
            look->threads = trial;
            look->thread_count = count;
            trial = worse;
            most = clustering;
        }
    }
    free(trial);
    return look->thread_count > 0;
}

static void set_errors(struct look *look, const float *scores, const bool *part)
{
    double anomalies = 0.5;
    double rows = 1;
    for (size_t i = 0; i < look->slots.count; i++) {
        uint32_t slot = look->slots.items[i];
        bool is_in = part == NULL || part[slot];
        look->series.errors[i] =
            is_in && look->window->rows[slot].label == LABEL_ANOMALY ? 1.0F : 0;
        anomalies += look->series.errors[i];
        rows += is_in;
    }
    float rate = (float)(anomalies / rows);
    for (size_t i = 0; i < look->slots.count; i++) {
        uint32_t slot = look->slots.items[i];
        look->series.errors[i] -= part != NULL && !part[slot] ? 0
                                  : scores != NULL            ? scores[slot]
                                                              : rate;
    }
}

/* A history is made of its entity's labels, so that it belongs to the entity is its point. */
static struct proof prove(struct look *look, double bar)
{
    struct proof proof = prove_in_time(&look->series, bar);
    return proof.need == NEED_NOTHING &&
                   look->window->columns.items[look->column].feature->kind != FEATURE_HISTORY &&
                   find_threads(look)
               ? prove_in_threads(&look->series, look->threads, look->thread_count, bar)
               : proof;
}

static struct proof look_at_rows(struct evidence evidence, uint32_t column, double bar)
{
    struct look look = look_open(evidence, column);
    struct proof best = {-INFINITY, .need = NEED_EXAMPLES};
    /* A statistic must add to what its field says. */
    bool only_scored =
        evidence.scores != NULL &&
        evidence.window->columns.items[column].feature->measure.statistic.field != NULL;
    double choice = evidence.scores != NULL && !only_scored ? M_LN2 : 0;
    for (int scored = only_scored;
         look.slots.count > 0 && scored <= (evidence.scores != NULL) && best.need != NEED_NOTHING;
         scored++) {
        set_errors(&look, scored ? evidence.scores : NULL, evidence.part);
        struct proof proof = prove(&look, bar + choice);
        proof.log_factor -= choice;
        best = proof.need == NEED_NOTHING || proof.need > best.need ||
                       (proof.need == best.need && proof.log_factor > best.log_factor)
                   ? proof
                   : best;
    }
    look_close(&look);
    return best;
}

/* Takes out the rows that were picked partly for this field, if they have fewer anomalies than the
 * others.
 */
static void drop_harmless_picks(const struct window *window, const char *field, slot_list *slots)
{
    uint64_t bits = novelty_subject_bits(statistic_name_hash(field));
    size_t rows[2] = {0};
    size_t anomalies[2] = {0};
    for (size_t i = 0; i < slots->count; i++) {
        const struct window_row *row = &window->rows[slots->items[i]];
        rows[(row->picked_for & bits) == bits]++;
        anomalies[(row->picked_for & bits) == bits] += row->label == LABEL_ANOMALY;
    }
    if (anomalies[true] * rows[false] < anomalies[false] * rows[true]) {
        size_t count = slots->count;
        slots->count = 0;
        for (size_t i = 0; i < count; i++) {
            slots->items[slots->count] = slots->items[i];
            slots->count += (window->rows[slots->items[i]].picked_for & bits) != bits;
        }
    }
}

/* Among novel items, those that were picked for a meaningless field are the harmless ones, so that
 * field seems to protect. A column that reads it must also win without them. */
static slot_list unpicked_rows(struct evidence evidence, uint32_t column)
{
    const char *const *fields = NULL;
    slot_list slots = {0};
    VEC_COPY(&slots, evidence.slots);
    for (size_t i = feature_fields(evidence.window->columns.items[column].feature, &fields);
         i-- > 0;) {
        drop_harmless_picks(evidence.window, fields[i], &slots);
    }
    return slots;
}

/* The probe's sightings are those of the examples, so the rows that are left out take theirs along.
 */
static struct proof look_at_probe(struct evidence evidence, const struct probe *probe,
                                  uint32_t column, const slot_list *all, double bar)
{
    const struct window *window = evidence.window;
    uint64_t since = evidence.since > window->columns.items[column].born ? evidence.since : 0;
    if (evidence.slots == all) {
        return probe_prove(probe, since, bar);
    }
    bool *is_kept = mem_alloc(window_slots(window), sizeof *is_kept);
    for (size_t i = 0; i < evidence.slots->count; i++) {
        is_kept[evidence.slots->items[i]] = true;
    }
    struct probe part = {.text = probe->text};
    for (size_t i = 0; i < probe->sightings.count; i++) {
        uint64_t example = probe->sightings.items[i].example - 1; /* they count from 1 */
        if (window->seen - example - 1 >= window_size(window) ||
            is_kept[window_slot(window, example)]) {
            VEC_PUSH(&part.sightings, probe->sightings.items[i]);
        }
    }
    struct proof proof = probe_prove(&part, since, bar);
    free(part.sightings.items);
    free(is_kept);
    return proof;
}

struct proof look_at_column(struct evidence evidence, const probes *list, uint32_t column,
                            double bar)
{
    const char *text = evidence.window->columns.items[column].feature->text.probe;
    const struct probe *probe = text != NULL ? probes_find(list, text) : NULL;
    bool is_by_probe = probe != NULL && evidence.part == NULL;
    const slot_list *all = evidence.slots;
    evidence.probe = text != NULL ? probe : evidence.probe;
    struct proof proof = is_by_probe ? look_at_probe(evidence, probe, column, all, bar)
                                     : look_at_rows(evidence, column, bar);
    slot_list others =
        proof.need == NEED_NOTHING ? unpicked_rows(evidence, column) : (slot_list){0};
    if (proof.need == NEED_NOTHING && others.count < all->count) {
        evidence.slots = &others;
        proof = is_by_probe ? look_at_probe(evidence, probe, column, all, bar)
                            : look_at_rows(evidence, column, bar);
    }
    free(others.items);
    return proof;
}

bool column_looks_independent(struct evidence evidence, uint32_t column)
{
    const struct window *window = evidence.window;
    struct look look = look_open(evidence, column);
    bool independent = look.slots.count == 0 ||
                       window->columns.items[column].feature->kind != FEATURE_FIELD ||
                       (looks_independent(&look.series) && !find_threads(&look));
    look_close(&look);
    return independent;
}

bool columns_go_together(struct evidence evidence, uint32_t first, uint32_t second, double bar)
{
    struct look look = look_open(evidence, second);
    const uint16_t *cells = evidence.window->columns.items[first].cells;
    double mean = 0;
    for (size_t i = 0; i < look.slots.count; i++) {
        mean += cell_signal(cells[look.slots.items[i]]) / (double)look.slots.count;
    }
    for (size_t i = 0; i < look.slots.count; i++) {
        look.series.errors[i] = cell_signal(cells[look.slots.items[i]]) > mean ? 0.5F : -0.5F;
    }
    bool together = look.slots.count > 0 && prove(&look, bar).need == NEED_NOTHING;
    look_close(&look);
    return together;
}

bool column_acts_within(struct evidence evidence, const probes *list, uint32_t first,
                        uint32_t second, double bar)
{
    const struct column *column = &evidence.window->columns.items[first];
    uint32_t commonest = column_commonest(column, window_size(evidence.window));
    bool *part = mem_alloc(WINDOW_SLOTS, sizeof *part);
    for (size_t slot = 0; slot < window_size(evidence.window); slot++) {
        part[slot] = column->cells[slot] == commonest;
    }
    evidence.part = part;
    bool acts = look_at_column(evidence, list, second, bar).need == NEED_NOTHING;
    free(part);
    return acts;
}
