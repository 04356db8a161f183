/* How far back the tables should look. Old rows fade only where that would have predicted better.
 */
#include "learner/search/fit.h"

#include "learner/settings/log_odds.h"
#include <stdlib.h>

/* The points are cut into blocks. Each of the last few is predicted from those before it, less the
 * nearest, so that following the latest labels gains nothing. */
enum { BLOCKS = 32, JUDGED = 8, GAP = 1, FEWEST_POINTS = 4 * BLOCKS };

/* A shorter memory must lead by so many nats, and so many times its scatter. */
static const double LEAST_LEAD = 5;

static const double LEAST_SCATTERS = 0.9;

/* Either each block keeps a share of its weight for each later one, or those before a change keep
 * little. */
struct memory {
    size_t fading, change;
};
static const double FADINGS[] = {1, 0.92, 0.8, 0.6};
enum { MEMORIES = COUNT_OF(FADINGS) + BLOCKS - GAP - 2 };

static struct memory memory_of(size_t number)
{
    return number < COUNT_OF(FADINGS) ? (struct memory){number, 0}
                                      : (struct memory){0, number + 1 - COUNT_OF(FADINGS)};
}
/* The weight of a row from before a change. It still speaks of cases that have not come since. */
static const double OUTDATED = 0.02;
/* It falls further once so many rows have come since. */
static const double SETTLING_ROWS = 1500;

/* Errors with a correlation above this come in runs. Otherwise the newer blocks can be shorter, so
 * that a change is seen soon: the last has the share 1 / BLOCKS to this power. */
static const double RUNNING = 0.15;
static const double SHORTENING = 1.7;

struct blocks {
    uint8_t *of_point;
    double starts[BLOCKS + 1];              /* as shares of all the rows */
    double kept[COUNT_OF(FADINGS)][BLOCKS]; /* of the past's weight, over each block */
    double rows;
    size_t known[JUDGED]; /* from the last block back: the newest block whose labels had come by
                             then */
    double gains[MEMORIES][JUDGED];
};

static bool errors_come_in_runs(const struct fit *fit)
{
    double products = 0;
    double squares = 1e-9;
    double before = 0;
    for (size_t i = 0; i < fit->order.count; i++) {
        const struct window_row *row = &fit->window->rows[fit->order.items[i]];
        double error = (row->label == LABEL_ANOMALY) - (double)row->first_probability;
        products += error * before;
        squares += error * error;
        before = error;
    }
    return products > RUNNING * squares;
}

static void cut_into_blocks(const struct fit *fit, struct blocks *blocks)
{
    double power = errors_come_in_runs(fit) ? 1 : SHORTENING;
    for (size_t block = 0; block <= BLOCKS; block++) {
        blocks->starts[block] = 1 - pow(1 - (double)block / BLOCKS, power);
    }
    for (size_t at = 0; at < COUNT_OF(FADINGS) * BLOCKS; at++) {
        const double *start = &blocks->starts[at % BLOCKS];
        blocks->kept[at / BLOCKS][at % BLOCKS] =
            pow(FADINGS[at / BLOCKS], BLOCKS * (start[1] - start[0]));
    }
    for (size_t i = 0; i < fit->points.count; i++) {
        blocks->rows += fit->points.items[i].weight;
    }
    double before = 0;
    for (size_t i = 0, block = 0; i < fit->points.count; i++) {
        while (block + 1 < BLOCKS && before >= blocks->starts[block + 1] * blocks->rows) {
            block++;
        }
        blocks->of_point[i] = (uint8_t)block;
        before += fit->points.items[i].weight;
    }
}

static void allow_for_delay(const struct fit *fit, struct blocks *blocks)
{
    const struct window *window = fit->window;
    uint64_t ends[BLOCKS] = {0};
    for (size_t i = 0; i < fit->points.count; i++) {
        ends[blocks->of_point[i]] = window->rows[fit->points.items[i].slot].position;
    }
    for (size_t back = 0; back < JUDGED; back++) {
        size_t later = BLOCKS - 1 - back;
        size_t known = later - GAP - 1;
        while (known > 0 &&
               (double)ends[known] + fit->search->label_age > (double)ends[later - 1]) {
            known--;
        }
        blocks->known[back] =
            back > 0 && blocks->known[back - 1] < known ? blocks->known[back - 1] : known;
    }
}

/* Each memory's gain in each block that is judged, by a step from the present tables. */
static void judge_row(struct blocks *blocks, const struct tally *tallies, size_t stride)
{
    for (size_t number = 0; number < MEMORIES; number++) {
        struct memory memory = memory_of(number);
        struct tally past = {0};
        size_t judged = JUDGED;
        for (size_t block = 0; judged > 0; block++) {
            double kept = block == memory.change ? OUTDATED : blocks->kept[memory.fading][block];
            past = (struct tally){kept * past.gradient + tallies[block * stride].gradient,
                                  kept * past.curvature + tallies[block * stride].curvature};
            for (; judged > 0 && blocks->known[judged - 1] == block; judged--) {
                size_t later = BLOCKS - judged;
                double step = log_odds_within(past.gradient / (past.curvature + 2), 2);
                blocks->gains[number][BLOCKS - 1 - later] +=
                    step * (tallies[later * stride].gradient -
                            tallies[later * stride].curvature * step / 2);
            }
        }
    }
}

static bool lists_many_codes(const struct clause *clause)
{
    enum { MANY = 60 };
    size_t listed = 0;
    for (size_t i = 0; i < clause->table.rows * clause->table.columns; i++) {
        const struct blp_term *values = NULL;
        listed += blp_pattern_values(&clause->table.patterns[i], &values);
    }
    return listed > MANY;
}

/* Each block's own level is left out, since every clause would count it. */
static void judge_clause(const struct fit *fit, size_t clause, struct blocks *blocks)
{
    size_t rows = fit->model->clauses.items[clause].rows.count + 1;
    struct tally *tallies = mem_alloc(BLOCKS * rows, sizeof *tallies);
    struct tally totals[BLOCKS] = {0};
    /* Bands fit the rows that chose them better than any later ones, which is no change. */
    uint64_t end =
        lists_many_codes(&fit->model->clauses.items[clause]) ? fit->search->fitted_at : UINT64_MAX;
    for (size_t i = 0; i < fit->points.count; i++) {
        const struct point *point = &fit->points.items[i];
        if (fit->window->rows[point->slot].example >= end) {
            continue;
        }
        struct tally own = {point->gradient, point->curvature + point->gradient * point->gradient /
                                                                    point->weight / 4};
        tally_add(&tallies[blocks->of_point[i] * rows + fit->rows.items[clause][i]], own);
        tally_add(&totals[blocks->of_point[i]], own);
    }
    for (size_t at = 0; at < BLOCKS * rows; at++) {
        tallies[at].gradient -= tallies[at].curvature * totals[at / rows].gradient /
                                (totals[at / rows].curvature + 1e-9);
    }
    for (size_t row = 0; row < rows; row++) {
        judge_row(blocks, tallies + row, rows);
    }
    free(tallies);
}

/* The lead over a whole memory must be clear beside its own scatter among the blocks. Where errors
 * come in runs, one run gives a lead by chance. */
static struct memory best_memory(double gains[][JUDGED], double inflation)
{
    size_t best = 0;
    double most = LEAST_LEAD * sqrt(inflation);
    for (size_t memory = 1; memory < MEMORIES; memory++) {
        double sum = 0;
        double squares = 0;
        for (size_t block = 0; block < JUDGED; block++) {
            double lead = gains[memory][block] - gains[0][block];
            sum += lead;
            squares += lead * lead;
        }
        double lead = sum - LEAST_SCATTERS * sqrt(squares);
        best = lead > most ? memory : best;
        most = fmax(most, lead);
    }
    return memory_of(best);
}

void forget_the_outdated(struct fit *fit)
{
    if (fit->points.count < FEWEST_POINTS || fit->model->clauses.count == 0) {
        return;
    }
    struct blocks blocks = {.of_point = mem_alloc(fit->points.count, 1)};
    cut_into_blocks(fit, &blocks);
    allow_for_delay(fit, &blocks);
    double inflation = 1;
    for (size_t clause = 0; clause < fit->model->clauses.count; clause++) {
        judge_clause(fit, clause, &blocks);
        uint32_t column = fit->model->clauses.items[clause].body.columns[0];
        inflation = fmax(inflation, fitter_inflation(&fit->fitter, column));
    }
    struct memory memory = best_memory(blocks.gains, inflation);
    double outdated =
        OUTDATED * fmin(1, SETTLING_ROWS / ((1 - blocks.starts[memory.change]) * blocks.rows));
    float weights[BLOCKS];
    double weight = 1;
    for (size_t block = BLOCKS; block-- > 0;) {
        weights[block] = (float)fmax(outdated, block < memory.change ? 0 : weight);
        weight *= block + GAP < BLOCKS ? blocks.kept[memory.fading][block] : 1;
    }
    for (size_t i = 0; i < fit->points.count; i++) {
        fit->points.items[i].weight *= weights[blocks.of_point[i]];
    }
    free(blocks.of_point);
    fit_settle(fit);
}
