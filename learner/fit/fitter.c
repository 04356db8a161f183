#include "learner/fit/fitter.h"

#include <stdlib.h>

enum { MASK_ROWS = 63 };
static const double STRONG_EFFECT = 2;

void fitter_free(struct fitter *fitter)
{
    free(fitter->inflations.items);
    free(fitter->cells.items);
    free(fitter->errors);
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

/* A row that says nothing where all of these columns are unknown, unless that has been met. */
static void add_blank_row(struct clause *clause, const struct fitter *fitter,
                          const struct body *blank)
{
    struct blp_pattern patterns[BLP_MAX_COLUMNS];
    bool may_be_blank = true;
    for (size_t i = 0; i < clause->body.count; i++) {
        bool is_blank = body_has(blank, clause->body.columns[i]);
        patterns[i] = (struct blp_pattern){.kind = is_blank ? BLP_MATCH_VALUE : BLP_MATCH_ANY};
        may_be_blank =
            may_be_blank &&
            !(is_blank &&
              feature_is_count(fitter->window->columns.items[clause->body.columns[i]].feature));
    }
    if (may_be_blank && !is_ever_blank(fitter, blank)) {
        clause_add_row(clause, patterns, NAN);
    }
}

/* One missing value must not land in a last row that makes a strong claim. */
void draft_add_default(struct draft *draft, const struct fitter *fitter, double effect)
{
    struct clause *clause = &draft->clause;
    for (size_t i = 0; fabs(effect) > STRONG_EFFECT && i < clause->body.count; i++) {
        add_blank_row(clause, fitter, &(struct body){1, {clause->body.columns[i]}});
    }
    if (blp_table_match(&clause->table, (struct blp_term[BLP_MAX_COLUMNS]){0}) == BLP_NO_ROW) {
        add_blank_row(clause, fitter, &clause->body);
    }
    struct blp_pattern patterns[BLP_MAX_COLUMNS];
    for (size_t i = 0; i < clause->body.count; i++) {
        patterns[i] = (struct blp_pattern){.kind = BLP_MATCH_ANY};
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
