#include "learner/guard/blocks.h"

#include "base/sort.h"
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Blocks have 2, 4, 8 and so on rows. Only the most promising lengths and shapes are played. */
enum { LENGTHS = 12, FEWEST_BLOCKS = 6, PLAYED = 4, BLOCK_PARTS = 8, BINS_TOGETHER = 8 };
/* Blocks are compared within runs, which are longer where few blocks have anything to say. */
enum { SHORTEST_RUN = 32, LONGEST_RUN = 512 };
enum shape { SHAPE_NUMBER, SHAPE_DIVISION, SHAPE_TABLE, SHAPES };

/* How much of a difference of one standard deviation is staked. The factor is their mean. */
static const double BOLDNESS[] = {0.1, 0.35, 1, 2};
/* The share that each keeps back, against blocks where the cause was not at work. */
static const double RESERVES[] = {0, 0, 0.15, 0.4};

/* Shorter runs of one label are not taken for episodes. */
enum { SHORTEST_EPISODE = 8 };

/* The telling blocks that a run should have. */
static const double TELLING_PER_RUN = 12;

/* A play seldom wins more nats than the square of its promise, over this. */
static const double HOPE = 0.5;

/* Most blocks have all their parts, whose halves are summed side by side, which is quicker. */
static inline float dot(const float *left, const float *right, size_t parts)
{
    if (parts == BLOCK_PARTS) {
        float sums[BLOCK_PARTS / 2];
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            sums[i] = left[i] * right[i] + left[i + COUNT_OF(sums)] * right[i + COUNT_OF(sums)];
        }
        return (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
    float sum = 0;
    for (size_t i = 0; i < parts; i++) {
        sum += left[i] * right[i];
    }
    return sum;
}

/* Like exp(lead), and never 0. */
static inline float payoff(float lead)
{
    float root = 1 + lead / 4;
    root = root > 0 ? root * root : 0;
    return 0.02F + root * root;
}

enum { LANES = 8 };

static double sum_payoffs(const float *fits, size_t count, float mean, float scale)
{
    float sums[LANES] = {0};
    size_t k = 0;
    for (; k + LANES <= count; k += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            sums[lane] += payoff(scale * (fits[k + lane] - mean));
        }
    }
    double sum = 0;
    for (; k < count; k++) {
        sum += payoff(scale * (fits[k] - mean));
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        sum += sums[lane];
    }
    return sum;
}

/* Bets on which of the `left` blocks is the first one's own. */
static void bet_on_block(const float *errors, const float *values, const uint16_t *left,
                         size_t count, size_t parts, double stake, double *log_factors)
{
    assert(count > 0);
    float fits[LONGEST_RUN];
    double mean = 0;
    double squares = 0;
    for (size_t k = 0; k < count; k++) {
        fits[k] = dot(errors + left[0] * parts, values + left[k] * parts, parts);
        mean += fits[k];
        squares += (double)fits[k] * fits[k];
    }
    mean /= (double)count;
    double variance = squares / (double)count - mean * mean;
    for (size_t i = 0;
         variance * (double)count > 1e-9 * squares && variance > 1e-60 && i < COUNT_OF(BOLDNESS);
         i++) {
        float scale = (float)(BOLDNESS[i] * stake / sqrt(variance));
        log_factors[i] +=
            log(RESERVES[i] + (1 - RESERVES[i]) * payoff(scale * (fits[0] - (float)mean)) *
                                  (double)count / sum_payoffs(fits, count, (float)mean, scale));
    }
}

static double mean_factor(const double *log_factors)
{
    size_t count = COUNT_OF(BOLDNESS);
    double most = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        most = fmax(most, log_factors[i]);
    }
    for (size_t i = 0; i < count; i++) {
        sum += exp(log_factors[i] - most);
    }
    return most + log(sum / (double)count);
}

/* Blocks whose errors vary most come first: they have most to say, and most others to be compared
 * with. */
double block_bet_on(const float *errors, const float *values, size_t blocks, size_t parts,
                    double bar)
{
    float *sizes = mem_alloc(blocks, sizeof *sizes);
    double squares = 1e-30;
    double fourths = 0;
    for (size_t block = 0; block < blocks; block++) {
        sizes[block] = dot(errors + block * parts, errors + block * parts, parts);
        squares += sizes[block];
        fourths += (double)sizes[block] * sizes[block];
    }
    double typical = fourths / squares + 1e-30;
    double log_factors[COUNT_OF(BOLDNESS)] = {0};
    size_t telling = 1;
    for (size_t block = 0; block < blocks; block++) {
        telling += sizes[block] > typical / 16;
    }
    size_t longest = (size_t)fmax(
        SHORTEST_RUN, fmin(LONGEST_RUN, TELLING_PER_RUN * (double)blocks / (double)telling));
    for (size_t first = 0, count = 0, runs = (blocks + longest - 1) / longest;
         runs > 0 && mean_factor(log_factors) < bar; first += count, runs--) {
        count = (blocks - first) / runs;
        uint64_t keys[LONGEST_RUN];
        uint16_t left[LONGEST_RUN];
        for (size_t i = 0; i < count; i++) {
            keys[i] = (uint64_t)sort_key_of(-sizes[first + i]) << 32 | i;
        }
        sort_by_upper_half(keys, count);
        for (size_t i = 0; i < count; i++) {
            left[i] = (uint16_t)keys[i];
        }
        for (size_t i = 0; i + 1 < count && sizes[first + left[i]] > typical / 16; i++) {
            bet_on_block(errors + first * parts, values + first * parts, left + i, count - i, parts,
                         fmin(1.25, sqrt(sizes[first + left[i]] / typical)), log_factors);
        }
    }
    free(sizes);
    return mean_factor(log_factors);
}

/* Running sums, from which a block's parts are differences. */
struct sums {
    double *errors;
    double *shapes[SHAPES];
};

/* A category's mean error so far changes only between runs of blocks, at any length, since it is
 * fixed at doubling counts of rows. */
static void sum_table(const struct series *series, double *sums)
{
    struct category {
        double errors, squares, value;
    } *cells = mem_alloc(series->span, sizeof *cells);
    for (size_t i = 0, next = 64; i < series->count; i++) {
        for (size_t cell = 0; i == next && cell < series->span; cell++) {
            cells[cell].value = cells[cell].errors / (cells[cell].squares + 2);
        }
        next *= i == next ? 2 : 1;
        /* Fine bins of a periodic number would tell its phase. */
        uint16_t cell = series->cells[i];
        struct category *own =
            &cells[cell_is_number(cell) ? CELL_FIRST_BIN + (cell - CELL_FIRST_BIN) / BINS_TOGETHER
                                        : cell];
        sums[i + 1] = sums[i] + own->value;
        own->errors += series->errors[i];
        own->squares += series->errors[i] * series->errors[i];
    }
    free(cells);
}

/* A gap in the numbers holds the last one. */
static struct sums sum_up(const struct series *series, struct division division)
{
    struct sums sums = {.errors = mem_alloc(series->count + 1, sizeof(double))};
    for (size_t shape = 0; shape < SHAPES; shape++) {
        sums.shapes[shape] = mem_alloc(series->count + 1, sizeof(double));
    }
    double origin = NAN;
    double number = 0;
    for (size_t i = 0; i < series->count; i++) {
        uint32_t cell = series->cells[i];
        origin = isnan(origin) && cell_is_number(cell) ? series->numbers[i] : origin;
        number =
            cell_is_number(cell) ? fmax(-1e12, fmin(1e12, series->numbers[i] - origin)) : number;
        sums.errors[i + 1] = sums.errors[i] + series->errors[i];

        sums.shapes[SHAPE_NUMBER][i + 1] = sums.shapes[SHAPE_NUMBER][i] + number;
        sums.shapes[SHAPE_DIVISION][i + 1] =
            sums.shapes[SHAPE_DIVISION][i] + (cell >= division.first && cell <= division.last);
    }
    sum_table(series, sums.shapes[SHAPE_TABLE]);

    return sums;
}

static size_t parts_of(size_t length)
{
    return length < BLOCK_PARTS ? length : BLOCK_PARTS;
}

/* Where the blocks of one length start. They are disjoint, and each is within a thread. */
struct layout {
    size_t *starts;
    size_t count, length;
};

/* A change of label, between runs of at least so many rows. */
struct edge {
    size_t at, shorter_run;
};

typedef VEC(struct edge) edge_list;

static edge_list find_edges(const struct series *series)
{
    const float *errors = series->errors;
    edge_list edges = {0};
    for (size_t first = 0, end = 1, before = 0; first < series->count; first = end++) {
        while (end < series->count && errors[end] * errors[first] > 0) {
            end++;
        }
        size_t shorter = end - first < before ? end - first : before;
        if (shorter >= SHORTEST_EPISODE) {
            VEC_PUSH(&edges, (struct edge){first, shorter});
        }
        before = end - first;
    }
    return edges;
}

/* A change of label tells nothing at the end of a block, so some rows are skipped to have it in the
 * middle. Only runs that outlast a block are treated so. Rises and falls then stay balanced, and a
 * field's slow trend gains nothing. */
static void lay_out(struct layout *layout, const struct series *series, const edge_list *edges,
                    size_t length)
{
    *layout = (struct layout){layout->starts, 0, length};
    for (size_t first = 0, next = 0; first + length <= series->count; first++) {
        while (next < edges->count && (edges->items[next].shorter_run < length ||
                                       edges->items[next].at < first + length / 2)) {
            next++;
        }
        if (next < edges->count && edges->items[next].at < first + length + length / 2) {
            first = edges->items[next].at - length / 2;
        }
        if (series->threads[first] == series->threads[first + length - 1]) {
            layout->starts[layout->count++] = first;
            first += length - 1;
        }
    }
}

/* Each block, less its level. */
static void cut_blocks(const struct layout *layout, const double *sums, double sign, float *out)
{
    assert(layout->length > 0);
    size_t parts = parts_of(layout->length);
    size_t step = layout->length / parts;
    double scale = sign / (double)step;
    double share = 1 / (double)parts;
    for (size_t block = 0; block < layout->count; block++) {
        const double *at = sums + layout->starts[block];
        double level = (at[layout->length] - at[0]) * share;
        for (size_t i = 0; i < parts; i++, at += step) {
            *out++ = (float)(scale * (at[step] - at[0] - level));
        }
    }
}

struct play {
    double promise, rank;
    size_t length;
    enum shape shape;
    double sign;
};

/* By how steadily the blocks' covariances have one sign. */
static void consider(struct play *plays, struct play play, const float *errors, const float *values,
                     size_t blocks)
{
    size_t parts = parts_of(play.length);
    double sum = 0;
    double squares = 1e-300;
    for (size_t block = 0; block < blocks; block++) {
        double fit = dot(errors + block * parts, values + block * parts, parts);
        sum += fit;
        squares += fit * fit;
    }
    play.promise = fabs(sum) / sqrt(squares);
    /* A block wins at most the logarithm of the number that it is compared with. */
    double compared = fmin(SHORTEST_RUN, (double)blocks / fmax(1, play.promise));
    play.rank = play.promise * play.promise * log(fmax(1, compared));
    play.sign = sum < 0 ? -1 : 1;
    for (size_t i = 0; i < PLAYED; i++) {
        if (play.rank > plays[i].rank) {
            struct play worse = plays[i];
            plays[i] = play;
            play = worse;
        }
    }
}

double block_bet(const struct series *series, struct division division, double bar)
{
    struct sums sums = sum_up(series, division);
    float *errors = mem_alloc(series->count, sizeof *errors);
    float *values = mem_alloc(series->count, sizeof *values);
    struct play plays[PLAYED] = {0};
    edge_list edges = find_edges(series);
    struct layout layout = {.starts = mem_alloc(series->count / 2, sizeof(size_t))};
    size_t lengths = 0;
    for (size_t length = 2; lengths < LENGTHS && FEWEST_BLOCKS * length <= series->count;
         length *= 2, lengths++) {
        lay_out(&layout, series, &edges, length);
        cut_blocks(&layout, sums.errors, 1, errors);
        for (enum shape shape = 0; shape < SHAPES; shape++) {
            cut_blocks(&layout, sums.shapes[shape], 1, values);
            consider(plays, (struct play){.length = length, .shape = shape}, errors, values,
                     layout.count);
        }
    }

    /* The mean of all plays' factors, of which those that are left out count as 0. */
    double total = -INFINITY;
    for (const struct play *play = plays;
         play < plays + PLAYED && play->promise > 1.2 && total < bar; play++) {
        if (play->promise * play->promise < HOPE * bar && total > -INFINITY && total < bar / 2) {
            break;
        }
        lay_out(&layout, series, &edges, play->length);
        cut_blocks(&layout, sums.errors, 1, errors);
        cut_blocks(&layout, sums.shapes[play->shape], play->sign, values);
        double choice = log(2.0 * SHAPES * (double)lengths) +
                        (play->shape == SHAPE_DIVISION ? division.choice : 0);
        double own = block_bet_on(errors, values, layout.count, parts_of(play->length),
                                  bar + choice + 1e-9) -
                     choice;
        total = fmax(total, own) + log1p(exp(-fabs(total - own)));
    }
    free(edges.items);
    free(layout.starts);
    free(errors);
    free(values);
    free(sums.errors);
    for (size_t shape = 0; shape < SHAPES; shape++) {
        free(sums.shapes[shape]);
    }
    return total;
}
