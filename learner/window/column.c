#include "learner/window/column.h"

#include <math.h>
#include <stdlib.h>

enum { FEW_NUMBERS = 64, QUANTILE_SAMPLE = 2048, RECUT_AT_LEAST_EVERY = 16384 };

struct blp_term column_symbol(const struct column *column, uint32_t cell)
{
    return cell < CELL_FIRST_CATEGORY
               ? (struct blp_term){0}
               : dictionary_symbol(&column->dictionary, cell - CELL_FIRST_CATEGORY);
}

bool column_find(const struct column *column, struct blp_term value, uint32_t *cell)
{
    uint32_t code =
        value.kind == BLP_SYMBOL ? dictionary_find(&column->dictionary, value) : NO_CODE;
    *cell = code != NO_CODE ? CELL_FIRST_CATEGORY + code : CELL_UNKNOWN;
    return code != NO_CODE || value.kind == BLP_UNKNOWN;
}

uint32_t column_commonest(const struct column *column, size_t slots)
{
    uint32_t *counts = mem_alloc(column_span(column), sizeof *counts);
    uint32_t commonest = CELL_UNKNOWN;
    for (size_t slot = 0; slot < slots; slot++) {
        uint32_t cell = column->cells[slot];
        commonest = cell != CELL_UNKNOWN && ++counts[cell] > counts[commonest] ? cell : commonest;
    }
    free(counts);
    return commonest;
}

bool column_is_a_flag(const struct column *column)
{
    uint32_t cell = 0;
    return column->dictionary.entries.count == 2 && column_find(column, blp_boolean(true), &cell);
}

static void make_room_for_numbers(struct column *column)
{
    if (column->numbers == NULL) {
        column->numbers = mem_alloc(WINDOW_SLOTS, sizeof *column->numbers);
        cuts_pad(&column->cuts);
    }
}

void column_store(struct column *column, size_t slot, struct blp_term value)
{
    uint32_t before = column->cells[slot];
    uint32_t cell = CELL_UNKNOWN;
    if (value.kind == BLP_NUMBER) {
        make_room_for_numbers(column);
        column->numbers[slot] = value.number;
        column->numbers_since++;
        cell = CELL_FIRST_BIN + cuts_rank(&column->cuts, value.number);
    } else if (value.kind == BLP_SYMBOL) {
        uint32_t code = dictionary_acquire(&column->dictionary, value);
        cell = code != NO_CODE ? CELL_FIRST_CATEGORY + code : CELL_UNKNOWN;
    }
    if (cell != before) {
        column->cells[slot] = (uint16_t)cell; /* pages that stay unknown are never touched */
    }
    if (before >= CELL_FIRST_CATEGORY) {
        dictionary_release(&column->dictionary, before - CELL_FIRST_CATEGORY);
    }
}

void column_copy(struct column *column, size_t from, size_t to)
{
    uint32_t before = column->cells[to];
    uint32_t cell = column->cells[to] = column->cells[from];
    if (cell_is_number(cell)) {
        column->numbers[to] = column->numbers[from];
    }
    if (cell >= CELL_FIRST_CATEGORY) {
        dictionary_hold(&column->dictionary, cell - CELL_FIRST_CATEGORY);
    }
    if (before >= CELL_FIRST_CATEGORY) {
        dictionary_release(&column->dictionary, before - CELL_FIRST_CATEGORY);
    }
}

void column_recut(struct column *column, size_t slots)
{
    if (column->numbers_since <=
            (column->numbers_cut < FEW_NUMBERS ? 0 : column->numbers_cut / 2) &&
        column->numbers_since < RECUT_AT_LEAST_EVERY) {
        return;
    }
    double *values = mem_alloc_unzeroed(slots * sizeof *values + 1);
    size_t count = 0;
    for (size_t slot = 0; slot < slots; slot++) {
        values[count] = column->numbers[slot];
        count += cell_is_number(column->cells[slot]);
    }
    if (count > QUANTILE_SAMPLE) {
        /* One from each stretch, at an offset that keeps clear of any period in the data. */
        for (size_t i = 0; i < QUANTILE_SAMPLE; i++) {
            size_t offset = (i * 2654435761U >> 8) % (count / QUANTILE_SAMPLE);
            values[i] = values[i * count / QUANTILE_SAMPLE + offset];
        }
        count = QUANTILE_SAMPLE;
    }
    struct cuts before = column->cuts;
    cuts_choose(&column->cuts, values, count);
    free(values);
    for (size_t slot = cuts_equal(&before, &column->cuts) ? slots : 0; slot < slots; slot++) {
        if (cell_is_number(column->cells[slot])) {
            column->cells[slot] =
                (uint16_t)(CELL_FIRST_BIN + cuts_rank(&column->cuts, column->numbers[slot]));
        }
    }
    column->numbers_cut += column->numbers_since;
    column->numbers_since = 0;
}

void column_archive(struct archive *archive, struct column *column,
                    const struct background *background)
{
    feature_archive(archive, &column->feature, background);
    archive_u64(archive, &column->steps);
    archive_bool(archive, &column->abandoned);
    archive_bool(archive, &column->from_expert);
    archive_u64(archive, &column->born);
    archive_u64(archive, &column->last_known);
    health_archive(archive, &column->health);
    if (archive_loading(archive) && column->feature != NULL) {
        column->cells = mem_alloc(WINDOW_SLOTS, sizeof *column->cells);
    }
}

static void archive_numbers(struct archive *archive, struct column *column, size_t slots)
{
    struct cuts *cuts = &column->cuts;
    make_room_for_numbers(column);
    cuts->count = archive_small(archive, (unsigned)cuts->count, CUTS_MAX);
    for (size_t i = 0; i < cuts->count; i++) {
        archive_double(archive, &cuts->at[i]);
        archive_require(archive,
                        isfinite(cuts->at[i]) && (i == 0 || cuts->at[i] > cuts->at[i - 1]));
    }
    archive_u64(archive, &column->numbers_cut);
    archive_u64(archive, &column->numbers_since);
    archive_array(archive, column->numbers, slots, sizeof *column->numbers);
}

void column_archive_rows(struct archive *archive, struct column *column, size_t slots)
{
    if (archive_small(archive, column->numbers != NULL, 1)) {
        archive_numbers(archive, column, slots);
    }
    dictionary_archive(archive, &column->dictionary);
    archive_require(archive, column_span(column) <= UINT16_MAX);
    archive_array(archive, column->cells, slots, sizeof *column->cells);
    for (size_t slot = 0; archive_loading(archive) && slot < slots; slot++) {
        uint32_t cell = column->cells[slot];
        bool sound =
            cell_is_number(cell)
                ? column->numbers != NULL && isfinite(column->numbers[slot]) &&
                      cell == CELL_FIRST_BIN + cuts_rank(&column->cuts, column->numbers[slot])
                : cell == CELL_UNKNOWN ||
                      dictionary_hold(&column->dictionary, cell - CELL_FIRST_CATEGORY);
        archive_require(archive, sound);
    }
    if (archive_loading(archive)) {
        dictionary_sweep(&column->dictionary);
    }
}

void column_free(struct column *column)
{
    feature_release(column->feature);
    free(column->cells);
    free(column->numbers);
    dictionary_free(&column->dictionary);
    *column = (struct column){0};
}
