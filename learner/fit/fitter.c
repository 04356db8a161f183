#include "learner/fit/fitter.h"

#include <stdlib.h>

enum { BLOCKS = 40, SHORTEST_BLOCK = 8, MASK_ROWS = 63 };

/* Of the measured inflation. The guard and the calibration answer for the rest. */
static const double INFLATION_SHARE = 0.3;

/*
 * The variance of sums over blocks of time, over what independent rows would give. Differences
 * between neighbouring blocks leave out a mean, which is signal.
 */
static double measure_inflation(const struct fitter *fitter, const struct column *column)
{
    const struct point *points = fitter->points->items;
    size_t length = fitter->points->count / BLOCKS > SHORTEST_BLOCK ? fitter->points->count / BLOCKS
                                                                    : SHORTEST_BLOCK;
    size_t blocks = fitter->points->count / length;
    points += fitter->points->count - blocks * length;
    double mean = 0;
    for (size_t i = 0; i < blocks * length; i++) {
        mean += cell_signal(column->cells[points[i].slot]);
    }
    mean /= (double)(blocks * length + (blocks == 0));
    double squares[2] = {1e-9, 1e-9};
    double steps[2] = {0};
    double before[2] = {0};
    for (size_t block = 0; block < blocks; block++) {
        double sums[2] = {0};
        for (const struct point *point = points + block * length;
             point < points + (block + 1) * length; point++) {
            double own = cell_signal(column->cells[point->slot]) - mean;
            const struct window_row *row = &fitter->window->rows[point->slot];
            double score =
                own * point->weight * (1 - row->taint) * (point->label - row->first_probability);
            sums[0] += own;
            sums[1] += score;
            squares[0] += own * own;
            squares[1] += score * score;
        }
        for (size_t k = 0; k < 2; k++) {
            steps[k] += block > 0 ? (sums[k] - before[k]) * (sums[k] - before[k]) / 2 : 0;
            before[k] = sums[k];
        }
    }
    return fmax(1, fmin(steps[0] / squares[0], steps[1] / squares[1]) * INFLATION_SHARE);
}

double fitter_inflation(struct fitter *fitter, uint32_t column)
{
    while (fitter->inflations.count <= column) {
        VEC_PUSH(&fitter->inflations, 0);
    }
    double *inflation = &fitter->inflations.items[column];
    *inflation = *inflation > 0 ? *inflation
                                : measure_inflation(fitter, &fitter->window->columns.items[column]);
    return *inflation;
}

void fitter_free(struct fitter *fitter)
{
    free(fitter->inflations.items);
    free(fitter->cells.items);
}

static bool is_ever_blank(const struct fitter *fitter, const struct body *body)
{
    for (size_t i = 0; i < fitter->points->count; i++) {
        size_t unknown = 0;
        while (unknown < body->count &&
               fitter->window->columns.items[body->columns[unknown]]
                       .cells[fitter->points->items[i].slot] == CELL_UNKNOWN) {
            unknown++;
        }
        if (unknown == body->count) {
            return true;
        }
    }
    return false;
}

void draft_add_default(struct draft *draft, const struct fitter *fitter, double effect)
{
    struct clause *clause = &draft->clause;
    struct blp_pattern patterns[BLP_MAX_COLUMNS];
    bool may_be_blank = true;
    for (size_t i = 0; i < clause->body.count; i++) {
        patterns[i] = (struct blp_pattern){.kind = BLP_MATCH_VALUE};
        may_be_blank =
            may_be_blank &&
            !feature_is_count(fitter->window->columns.items[clause->body.columns[i]].feature);
    }
    if (may_be_blank &&
        blp_table_match(&clause->table, (struct blp_term[BLP_MAX_COLUMNS]){0}) == BLP_NO_ROW &&
        !is_ever_blank(fitter, &clause->body)) {
        clause_add_row(clause, patterns, NAN);
    }
    for (size_t i = 0; i < clause->body.count; i++) {
        patterns[i].kind = BLP_MATCH_ANY;
    }
    clause_add_row(clause, patterns, effect);
}

/* For each cell, a bit for each row whose pattern it meets. The top bit says that it depends on the
 * number. */
static uint64_t *mask_cells(const struct blp_table *table, size_t position,
                            const struct column *column)
{
    uint64_t *masks = mem_alloc(column_span(column), sizeof *masks);
    uint64_t any = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const struct blp_pattern *pattern = &table->patterns[row * table->columns + position];
        const struct blp_term *values = NULL;
        any |= (uint64_t)(pattern->kind == BLP_MATCH_ANY) << row;
        for (size_t i = blp_pattern_values(pattern, &values); i-- > 0;) {
            uint32_t cell = 0;
            if (values[i].kind == BLP_NUMBER) {
                masks[CELL_FIRST_BIN + cuts_rank(&column->cuts, values[i].number)] |= UINT64_C(1)
                                                                                      << MASK_ROWS;
            } else if (column_find(column, values[i], &cell)) {
                masks[cell] |= UINT64_C(1) << row;
            }
        }
        for (size_t bin = 0; pattern->kind == BLP_MATCH_RANGE && bin <= column->cuts.count; bin++) {
            const struct blp_range *range = &pattern->range;
            double low = bin > 0 ? column->cuts.at[bin - 1] : -INFINITY;
            double high = bin < column->cuts.count ? column->cuts.at[bin] : INFINITY;
            bool inside = low >= range->low &&
                          (high < range->high ||
                           (high == range->high && (range->includes_high || isinf(high))));
            bool outside = low >= range->high || high < range->low ||
                           (high == range->low && !range->includes_low);
            masks[CELL_FIRST_BIN + bin] |= inside    ? UINT64_C(1) << row
                                           : outside ? 0
                                                     : UINT64_C(1) << MASK_ROWS;
        }
    }
    for (size_t cell = 0; any != 0 && cell < column_span(column); cell++) {
        masks[cell] |= any;
    }
    return masks;
}

static uint32_t match_slot(const struct clause *clause, const struct window *window, uint32_t slot)
{
    struct blp_term values[BLP_MAX_COLUMNS];
    for (size_t i = 0; i < clause->body.count; i++) {
        values[i] = column_value(&window->columns.items[clause->body.columns[i]], slot);
    }
    size_t row = blp_table_match(&clause->table, values);
    return (uint32_t)(row != BLP_NO_ROW ? row : clause->table.rows);
}

void clause_assign(const struct clause *clause, const struct window *window, const sample *points,
                   uint32_t *rows)
{
    size_t width = clause->table.rows < MASK_ROWS ? clause->body.count : 0;
    uint64_t *masks[BLP_MAX_COLUMNS];
    const uint16_t *cells[BLP_MAX_COLUMNS];
    for (size_t j = 0; j < width; j++) {
        const struct column *column = &window->columns.items[clause->body.columns[j]];
        masks[j] = mask_cells(&clause->table, j, column);
        cells[j] = column->cells;
    }
    for (size_t i = 0; i < points->count; i++) {
        uint32_t slot = points->items[i].slot;
        uint64_t all = UINT64_MAX;
        uint64_t some = width > 0 ? 0 : UINT64_MAX;
        for (size_t j = 0; j < width; j++) {
            all &= masks[j][cells[j][slot]];
            some |= masks[j][cells[j][slot]];
        }
        rows[i] = some >> MASK_ROWS
                      ? match_slot(clause, window, slot)
                      : (uint32_t)__builtin_ctzll(all | UINT64_C(1) << clause->table.rows);
    }
    for (size_t j = 0; j < width; j++) {
        free(masks[j]);
    }
}
