#include "learner/window/column.h"

#include <math.h>

enum { FEW_NUMBERS = 64, QUANTILE_SAMPLE = 2048, RECUT_AT_LEAST_EVERY = 16384 };

static void add_number_side(struct column *column)
{
    column->numbers = mem_alloc(WINDOW_ROWS, sizeof *column->numbers);
    column->bins = mem_alloc(WINDOW_ROWS, sizeof *column->bins);
    cuts_pad(&column->cuts);
    for (size_t slot = 0; column->codes != NULL && slot < WINDOW_ROWS; slot++) {
        column->bins[slot] = column->codes[slot] == CODE_UNKNOWN ? CODE_UNKNOWN : CODE_OTHER;
    }
}

static void add_category_side(struct column *column)
{
    column->codes = mem_alloc(WINDOW_ROWS, sizeof *column->codes);
    for (size_t slot = 0; column->bins != NULL && slot < WINDOW_ROWS; slot++) {
        column->codes[slot] = column->bins[slot] == CODE_UNKNOWN ? CODE_UNKNOWN : CODE_OTHER;
    }
}

void column_prepare(struct column *column, bool categories)
{
    if (categories && column->codes == NULL) {
        add_category_side(column);
    } else if (!categories && column->bins == NULL) {
        add_number_side(column);
    }
}

void column_store(struct column *column, size_t slot, struct blp_term value)
{
    unsigned bin = CODE_OTHER;
    column->reading = (struct reading){value, CODE_OTHER};
    column_prepare(column, value.kind != BLP_NUMBER);
    if (value.kind == BLP_NUMBER) {
        column->numbers[slot] = value.number;
        column->numbers_since++;
        bin = CODE_FIRST + cuts_rank(&column->cuts, column->numbers[slot]);
    } else {
        column->reading.code = dictionary_acquire(&column->dictionary, value);
    }
    if (column->bins != NULL) {
        column->bins[slot] = (uint8_t)bin;
    }
    if (column->codes != NULL) {
        column->codes[slot] = column->reading.code;
    }
}

void column_clear(struct column *column, size_t slot)
{
    if (column->bins != NULL) {
        column->bins[slot] = CODE_UNKNOWN;
        column->numbers[slot] = 0;
    }
    if (column->codes != NULL) {
        dictionary_release(&column->dictionary, column->codes[slot]);
        column->codes[slot] = CODE_UNKNOWN;
    }
}

bool column_cuts_are_stale(const struct column *column)
{
    return column->numbers_since >
               (column->numbers_cut < FEW_NUMBERS ? 0 : column->numbers_cut / 2) ||
           column->numbers_since >= RECUT_AT_LEAST_EVERY;
}

/* Cuts move little, so a number's old bin leaves few new ones to try. */
static void bin_again(struct column *column, const struct cuts *before, size_t rows)
{
    /* Copies, since a store of a byte could otherwise change any of them. The search looks one cut
     * ahead, hence the extra. */
    double cuts[CUTS_MAX + 2] = {[CUTS_MAX + 1] = INFINITY};
    memcpy(cuts, column->cuts.at, sizeof column->cuts.at);
    const double *numbers = column->numbers;
    uint8_t *bins = column->bins;
    uint8_t lowest[BIN_COUNT] = {0};
    for (size_t cut = 0; cut < before->count; cut++) {
        lowest[CODE_FIRST + cut + 1] =
            (uint8_t)cuts_rank(&column->cuts, nextafter(before->at[cut], INFINITY));
    }
    for (size_t slot = 0; slot < rows; slot++) {
        double number = numbers[slot];
        unsigned rank = lowest[bins[slot]];
        rank += (unsigned)(cuts[rank] < number) + (cuts[rank + 1] < number);
        if (__builtin_expect(cuts[rank] < number, 0)) {
            rank = cuts_rank(&column->cuts, number);
        }
        bins[slot] = bins[slot] >= CODE_FIRST ? (uint8_t)(CODE_FIRST + rank) : bins[slot];
    }
}

void column_recut(struct column *column, size_t rows, uint64_t now)
{
    double *values = mem_alloc_unzeroed(rows * sizeof *values);
    size_t count = 0;
    for (size_t slot = 0; slot < rows; slot++) {
        if (column->bins[slot] >= CODE_FIRST) {
            values[count++] = column->numbers[slot];
        }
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
    scale_choose(&column->scale, &column->cuts, values, count);
    free(values);
    if (!cuts_equal(&before, &column->cuts)) {
        bin_again(column, &before, rows);
    }
    column->cut_at = before.count + column->cuts.count > 0 ? now : column->cut_at;
    column->numbers_cut += column->numbers_since;
    column->numbers_since = 0;
}

static void archive_numbers(struct archive *archive, struct column *column, size_t rows)
{
    struct cuts *cuts = &column->cuts;

    cuts->count = archive_small(archive, (unsigned)cuts->count, CUTS_MAX);
    for (size_t i = 0; i < cuts->count; i++) {
        archive_double(archive, &cuts->at[i]);
        if (!archive_require(archive, isfinite(cuts->at[i]))) {
            return;
        }
    }
    cuts_pad(cuts);
    scale_archive(archive, &column->scale);
    archive_u64(archive, &column->cut_at);
    archive_u64(archive, &column->numbers_cut);
    archive_u64(archive, &column->numbers_since);
    archive_array(archive, column->numbers, rows, sizeof *column->numbers);
    archive_array(archive, column->bins, rows, sizeof *column->bins);
    for (size_t slot = 0; archive_loading(archive) && slot < rows; slot++) {
        archive_require(archive, column->bins[slot] <= CODE_FIRST + cuts->count &&
                                     isfinite(column->numbers[slot]));
    }
}

static void archive_categories(struct archive *archive, struct column *column, size_t rows)
{

    archive_array(archive, column->codes, rows, sizeof *column->codes);
    for (size_t slot = 0; archive_loading(archive) && slot < rows; slot++) {
        if (archive_require(archive, dictionary_has(&column->dictionary, column->codes[slot]))) {
            dictionary_hold(&column->dictionary, column->codes[slot]);
        }
    }
}

void column_archive(struct archive *archive, struct column *column,
                    const struct background *background)
{
    feature_archive(archive, &column->feature, background);
    archive_u64(archive, &column->steps);
    archive_bool(archive, &column->abandoned);
    archive_bool(archive, &column->from_expert);
    archive_u64(archive, &column->last_known);
    health_archive(archive, &column->health);
    if (archive_small(archive, column->bins != NULL, column->feature != NULL)) {
        column_prepare(column, false);
    }
    if (archive_small(archive, column->codes != NULL, column->feature != NULL)) {
        column_prepare(column, true);
        dictionary_archive(archive, &column->dictionary);
    }
}

void column_archive_rows(struct archive *archive, struct column *column, size_t rows)
{
    if (column->bins != NULL) {
        archive_numbers(archive, column, rows);
    }
    if (column->codes != NULL) {
        archive_categories(archive, column, rows);
    }
}

void column_free(struct column *column)
{
    feature_release(column->feature);
    free(column->numbers);
    free(column->bins);
    free(column->codes);
    dictionary_free(&column->dictionary);
    *column = (struct column){0};
}

bool column_names(const struct column *column, uint32_t code, const struct erasure *erasure)
{
    struct blp_term symbol = dictionary_symbol(&column->dictionary, code);
    return symbol.kind == BLP_SYMBOL && erasure_is_in(erasure, symbol.text);
}
