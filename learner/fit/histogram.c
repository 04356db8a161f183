#include "learner/fit/histogram.h"

void histogram_free(struct histogram *histogram)
{
    free(histogram->tallies.items);
    free(histogram->met.items);
}

/* Rows take turns among sets of sums, so that a run of one outcome does not wait on its own last
 * addition. */
enum { TURNS = 4 };
typedef float turn_sums[TURNS][BIN_COUNT][2];

static inline void add_row(float *restrict sum, const struct sample_row *restrict row)
{
    float gradient = sum[0] + row->gradient;
    float curvature = sum[1] + row->curvature;
    sum[0] = gradient;
    sum[1] = curvature;
}

static struct tally join_sums(turn_sums sums, size_t at)
{
    float joined[2] = {0};
    for (size_t turn = 0; turn < TURNS; turn++) {
        joined[0] += sums[turn][at][0];
        joined[1] += sums[turn][at][1];
    }
    return (struct tally){joined[0], joined[1]};
}

static void count_few_codes(struct histogram *histogram, const uint32_t *codes, size_t span,
                            const sample *rows)
{
    turn_sums sums = {{{0}}};
    const struct sample_row *row = rows->items;
    for (size_t left = rows->count; left >= TURNS; left -= TURNS, row += TURNS) {
        for (size_t turn = 0; turn < TURNS; turn++) {
            add_row(sums[turn][codes[row[turn].slot]], &row[turn]);
        }
    }
    for (size_t turn = 0; turn < rows->count % TURNS; turn++) {
        add_row(sums[turn][codes[row[turn].slot]], &row[turn]);
    }
    for (uint32_t code = 0; code < span; code++) {
        histogram->tallies.items[code] = join_sums(sums, code);
        histogram->met.items[histogram->met.count] = code;
        histogram->met.count += histogram->tallies.items[code].curvature > 0;
    }
}

static void count_any_outcomes(struct histogram *histogram, struct splitter splitter,
                               const sample *rows)
{
    struct tally *tallies = histogram->tallies.items;
    size_t met = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct sample_row row = rows->items[i];
        uint32_t outcome = splitter_outcome(&splitter, row.slot);
        histogram->met.items[met] = outcome;
        met += tallies[outcome].curvature == 0; /* a row's curvature is never 0 */
        tally_add(&tallies[outcome], (struct tally){row.gradient, row.curvature});
    }
    histogram->met.count = met;
}

/* Among many rows, it is quicker to look afterwards for the codes that were met. */
static void count_many_codes(struct histogram *histogram, const uint32_t *codes, size_t span,
                             const sample *rows)
{
    struct tally *tallies = histogram->tallies.items;
    for (size_t i = 0; i < rows->count; i++) {
        struct sample_row row = rows->items[i];
        tally_add(&tallies[codes[row.slot]], (struct tally){row.gradient, row.curvature});
    }
    for (uint32_t code = 0; code < span; code++) {
        histogram->met.items[histogram->met.count] = code;
        histogram->met.count += tallies[code].curvature > 0;
    }
}

struct tally histogram_count(struct histogram *histogram, const struct window *window,
                             struct split split, const sample *rows)
{
    size_t span = split_span(window, split);
    while (histogram->tallies.count < span) {
        VEC_PUSH(&histogram->tallies, (struct tally){0});
    }
    VEC_RESERVE(&histogram->met, span + 1);
    histogram->met.count = 0;
    struct splitter splitter = splitter_for(window, split);
    if (splitter.codes == NULL || span > rows->count) {
        count_any_outcomes(histogram, splitter, rows);
    } else {
        (span <= BIN_COUNT ? count_few_codes : count_many_codes)(histogram, splitter.codes, span,
                                                                 rows);
    }
    struct tally *tallies = histogram->tallies.items;
    size_t met = histogram->met.count;
    struct tally total = {0};
    for (size_t i = 0; i < met; i++) {
        tally_add(&total, tallies[histogram->met.items[i]]);
    }
    for (size_t i = 0; i < met; i++) {
        struct tally *tally = &tallies[histogram->met.items[i]];
        *tally = tally_centred(*tally, total);
    }
    return total;
}

void histogram_clear(struct histogram *histogram)
{
    for (size_t i = 0; i < histogram->met.count; i++) {
        histogram->tallies.items[histogram->met.items[i]] = (struct tally){0};
    }
}

void histogram_count_bins(const struct column *column, const sample *rows, struct tally *bins)
{
    turn_sums sums = {{{0}}};
    const uint8_t *of_slot = column->bins;
    const struct sample_row *row = rows->items;
    for (size_t left = rows->count; left >= TURNS; left -= TURNS, row += TURNS) {
        for (size_t turn = 0; turn < TURNS; turn++) {
            add_row(sums[turn][of_slot[row[turn].slot]], &row[turn]);
        }
    }
    for (size_t turn = 0; turn < rows->count % TURNS; turn++) {
        add_row(sums[turn][of_slot[row[turn].slot]], &row[turn]);
    }
    for (size_t bin = 0; bin <= CODE_FIRST + column->cuts.count; bin++) {
        bins[bin] = join_sums(sums, bin);
    }
}
