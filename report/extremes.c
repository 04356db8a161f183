#include "report/extremes.h"

#include <math.h>

#include "report/clause.h"

static bool lies_below(const struct blp_range *left, const struct blp_range *right)
{
    return left->high < right->low ||
           (left->high == right->low && !(left->includes_high && right->includes_low));
}

static bool patterns_overlap(const struct blp_pattern *left, const struct blp_pattern *right)
{
    if (left->kind == BLP_MATCH_ANY || right->kind == BLP_MATCH_ANY) {
        return true;
    }
    if (left->kind == BLP_MATCH_RANGE && right->kind == BLP_MATCH_RANGE) {
        return !lies_below(&left->range, &right->range) && !lies_below(&right->range, &left->range);
    }
    const struct blp_pattern *listed = left->kind != BLP_MATCH_RANGE ? left : right;
    const struct blp_term *values = NULL;
    bool overlap = false;
    for (size_t i = blp_pattern_values(listed, &values); !overlap && i > 0; i--) {
        overlap = blp_pattern_matches(listed == left ? right : left, values[i - 1]);
    }
    return overlap;
}

/* Whether an earlier row, with another chance, takes some of the situations that match this one. */
static bool is_overruled(const struct blp_table *table, size_t row)
{
    for (size_t earlier = 0; earlier < row; earlier++) {
        bool overlap = clause_row_p(table, earlier) != clause_row_p(table, row);
        for (size_t i = 0; overlap && i < table->columns; i++) {
            overlap = patterns_overlap(&table->patterns[earlier * table->columns + i],
                                       &table->patterns[row * table->columns + i]);
        }
        if (overlap) {
            return true;
        }
    }
    return false;
}

static bool matches_anything(const struct blp_table *table, size_t row)
{
    bool all = true;
    for (size_t i = 0; i < table->columns; i++) {
        all = all && table->patterns[row * table->columns + i].kind == BLP_MATCH_ANY;
    }
    return all;
}

void extremes_to_json(struct json *json, const struct blp_clause *clause, double base)
{
    const struct blp_table *table = &clause->table;
    size_t rows[2] = {BLP_NO_ROW, BLP_NO_ROW};
    double chances[2] = {-INFINITY, INFINITY};
    bool is_complete = false;
    for (size_t row = 0; row <= table->rows && !is_complete; row++) {
        double p = row < table->rows ? clause_row_p(table, row) : base;
        is_complete = row < table->rows && matches_anything(table, row);
        for (size_t end = 0; end < 2; end++) {
            if (end == 0 ? p > chances[end] : p < chances[end]) {
                chances[end] = p;
                rows[end] = row;
            }
        }
    }
    for (size_t end = 0; chances[0] > chances[1] && end < 2; end++) {
        json_begin_object(json, end == 0 ? "highest" : "lowest");
        json_number(json, "p", chances[end]);
        if (rows[end] < table->rows) {
            clause_write_patterns(json, clause, rows[end]);
            json_bool(json, "unless_earlier", is_overruled(table, rows[end]));
        }
        json_end_object(json);
    }
}
