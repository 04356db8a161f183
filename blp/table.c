#include "blp/table.h"

enum { SHORT_TABLE_ROWS = 12 };

/* Rows are chained by the hash of their value in one column. Rows without a value there can match
 * anything and have a chain of their own. Every chain is in table order. */
struct blp_row_index {
    size_t column;
    size_t mask;
    size_t *buckets;
    size_t unkeyed;
    size_t *next;
};

bool blp_pattern_matches(const struct blp_pattern *pattern, struct blp_term value)
{
    if (pattern->kind != BLP_MATCH_RANGE) {
        return pattern->kind == BLP_MATCH_ANY || blp_term_equal(pattern->value, value);
    }
    const struct blp_range *range = &pattern->range;
    return value.kind == BLP_NUMBER &&
           (range->includes_low ? value.number >= range->low : value.number > range->low) &&
           (range->includes_high ? value.number <= range->high : value.number < range->high);
}

static bool row_matches(const struct blp_table *table, size_t row, const struct blp_term *values)
{
    for (size_t column = 0; column < table->columns; column++) {
        if (!blp_pattern_matches(&table->patterns[row * table->columns + column], values[column])) {
            return false;
        }
    }
    return true;
}

/* The column whose value changes most often down the table tells rows apart best. */
static size_t key_column(const struct blp_table *table)
{
    size_t best = 0;
    size_t most_changes = 0;
    for (size_t column = 0; column < table->columns; column++) {
        size_t changes = 0;
        for (size_t row = 1; row < table->rows; row++) {
            const struct blp_pattern *here = &table->patterns[row * table->columns + column];
            const struct blp_pattern *above = here - table->columns;
            changes += here->kind == BLP_MATCH_VALUE &&
                       (above->kind != BLP_MATCH_VALUE || above->value.hash != here->value.hash);
        }
        if (changes > most_changes) {
            best = column;
            most_changes = changes;
        }
    }
    return best;
}

void blp_table_index(struct blp_table *table, struct arena *arena)
{
    if (table->rows <= SHORT_TABLE_ROWS || table->columns == 0) {
        return;
    }
    size_t buckets = 16;
    while (buckets < table->rows) {
        buckets *= 2;
    }
    struct blp_row_index *index = arena_alloc(arena, 1, sizeof *index);
    *index = (struct blp_row_index){.column = key_column(table),
                                    .mask = buckets - 1,
                                    .buckets = arena_alloc(arena, buckets, sizeof(size_t)),
                                    .unkeyed = BLP_NO_ROW,
                                    .next = arena_alloc(arena, table->rows, sizeof(size_t))};
    for (size_t i = 0; i < buckets; i++) {
        index->buckets[i] = BLP_NO_ROW;
    }
    for (size_t row = table->rows; row-- > 0;) {
        const struct blp_pattern *key = &table->patterns[row * table->columns + index->column];
        size_t *chain = key->kind == BLP_MATCH_VALUE
                            ? &index->buckets[key->value.hash & index->mask]
                            : &index->unkeyed;
        index->next[row] = *chain;
        *chain = row;
    }
    table->index = index;
}

static size_t match_chain(const struct blp_table *table, size_t row, size_t before,
                          const struct blp_term *values)
{
    while (row < before && !row_matches(table, row, values)) {
        row = table->index->next[row];
    }
    return row < before ? row : before;
}

size_t blp_table_match(const struct blp_table *table, const struct blp_term *values)
{
    const struct blp_row_index *index = table->index;
    if (index != NULL) {
        size_t chain = index->buckets[values[index->column].hash & index->mask];
        size_t keyed = match_chain(table, chain, BLP_NO_ROW, values);
        return match_chain(table, index->unkeyed, keyed, values);
    }
    for (size_t row = 0; row < table->rows; row++) {
        if (row_matches(table, row, values)) {
            return row;
        }
    }
    return BLP_NO_ROW;
}
