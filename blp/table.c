#include "blp/table.h"

#include <math.h>

#include "base/memory.h"

enum { SHORT_TABLE_ROWS = 6, FEW_VALUES = 12, LEADING_ROWS = 12, MOST_KEYS = 3 };

/* Rows chained by the hash of their value in one column. */
struct key {
    size_t column;
    size_t mask;
    size_t *buckets;
};

/* A column with many values is a key. The rows without a value there, such as fallbacks, may have
 * another key, and those left over have a chain of their own. Every chain is in table order.
 *
 * Otherwise the rows are scanned, and a pattern that fails says how many of the next rows must fail
 * for the same reason. A table that was grown as a tree then costs little more than its depth. */
struct blp_row_index {
    struct key keys[MOST_KEYS];
    size_t key_count; /* 0 for a scan */
    size_t unkeyed;
    size_t *next;
    struct skip *skips; /* rows x columns */
    /* A first value above ceiling i fails every row up to i, which spares a scan its start. */
    double ceilings[LEADING_ROWS];
};

/* The next row worth trying, if the value was too low for the pattern, and if it failed otherwise.
 */
struct skip {
    uint32_t if_too_low, otherwise;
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

/* The column whose value changes most often down the unkeyed rows tells them apart best. */
static size_t key_column(const struct blp_table *table, size_t *most_changes)
{
    size_t best = 0;
    for (size_t column = 0; column < table->columns; column++) {
        size_t changes = 0;
        const struct blp_pattern *above = NULL;
        for (size_t row = table->index->unkeyed; row != BLP_NO_ROW; row = table->index->next[row]) {
            const struct blp_pattern *here = &table->patterns[row * table->columns + column];
            changes += above != NULL && here->kind == BLP_MATCH_VALUE &&
                       (above->kind != BLP_MATCH_VALUE || above->value.hash != here->value.hash);
            above = here;
        }
        if (changes > *most_changes) {
            best = column;
            *most_changes = changes;
        }
    }
    return best;
}

/* Moves the unkeyed rows that have a value in the best column to its chains. False if no column has
 * values enough. */
static bool add_key(const struct blp_table *table, struct arena *arena)
{
    struct blp_row_index *index = table->index;
    size_t changes = 0;
    size_t column = key_column(table, &changes);
    if (changes <= FEW_VALUES) {
        return false;
    }
    size_t buckets = 16;
    while (buckets < 2 * changes) {
        buckets *= 2;
    }
    struct key *key = &index->keys[index->key_count++];
    *key = (struct key){column, buckets - 1, arena_alloc(arena, buckets, sizeof(size_t))};
    for (size_t i = 0; i < buckets; i++) {
        key->buckets[i] = BLP_NO_ROW;
    }
    VEC(size_t) rows = {0};
    for (size_t row = index->unkeyed; row != BLP_NO_ROW; row = index->next[row]) {
        VEC_PUSH(&rows, row);
    }
    index->unkeyed = BLP_NO_ROW;
    while (rows.count > 0) {
        size_t row = rows.items[--rows.count];
        const struct blp_pattern *pattern = &table->patterns[row * table->columns + column];
        size_t *chain = pattern->kind == BLP_MATCH_VALUE
                            ? &key->buckets[pattern->value.hash & key->mask]
                            : &index->unkeyed;
        index->next[row] = *chain;
        *chain = row;
    }
    free(rows.items);
    return true;
}

/* Whether `later` is sure to fail wherever `pattern` fails in that way. */
static bool fails_too(const struct blp_pattern *pattern, const struct blp_pattern *later,
                      bool too_low)
{
    if (later->kind != pattern->kind || pattern->kind != BLP_MATCH_RANGE) {
        return later->kind == BLP_MATCH_VALUE && pattern->kind == BLP_MATCH_VALUE &&
               blp_term_equal(later->value, pattern->value);
    }
    const struct blp_range *first = &pattern->range;
    const struct blp_range *second = &later->range;
    return too_low ? second->low > first->low ||
                         (second->low == first->low && second->includes_low <= first->includes_low)
                   : second->high < first->high || (second->high == first->high &&
                                                    second->includes_high <= first->includes_high);
}

static struct skip *find_skips(const struct blp_table *table, struct arena *arena)
{
    size_t columns = table->columns;
    struct skip *skips = arena_alloc(arena, table->rows * columns, sizeof *skips);
    for (size_t at = table->rows * columns; at-- > 0;) {
        for (int too_low = 0; too_low < 2; too_low++) {
            size_t row = at / columns + 1;
            while (row < table->rows &&
                   fails_too(&table->patterns[at], &table->patterns[row * columns + at % columns],
                             too_low)) {
                struct skip further = skips[row * columns + at % columns];
                row = too_low ? further.if_too_low : further.otherwise;
            }
            *(too_low ? &skips[at].if_too_low : &skips[at].otherwise) = (uint32_t)row;
        }
    }
    return skips;
}

static void find_ceilings(const struct blp_table *table, double *ceilings)
{
    double highest = -INFINITY;
    for (size_t row = 0; row < LEADING_ROWS; row++) {
        const struct blp_pattern *first =
            row < table->rows ? &table->patterns[row * table->columns] : NULL;
        bool is_range = first != NULL && first->kind == BLP_MATCH_RANGE;
        ceilings[row] = highest = is_range ? fmax(highest, first->range.high) : INFINITY;
    }
}

void blp_table_index(struct blp_table *table, struct arena *arena)
{
    table->numeric = 0;
    for (size_t i = 0; i < table->rows * table->columns; i++) {
        table->numeric |= (uint64_t)blp_pattern_is_numeric(&table->patterns[i])
                          << i % table->columns;
    }
    if (table->rows <= SHORT_TABLE_ROWS || table->columns == 0) {
        return;
    }
    struct blp_row_index *index = table->index = arena_alloc(arena, 1, sizeof *index);
    index->next = arena_alloc(arena, table->rows, sizeof *index->next);
    for (size_t row = 0; row < table->rows; row++) {
        index->next[row] = row + 1 < table->rows ? row + 1 : BLP_NO_ROW;
    }
    for (bool added = true; added && index->key_count < MOST_KEYS;) {
        added = add_key(table, arena);
    }
    if (index->key_count == 0) {
        index->skips = find_skips(table, arena);
        find_ceilings(table, index->ceilings);
    }
}

static size_t match_chain(const struct blp_table *table, size_t row, size_t before,
                          const struct blp_term *values)
{
    while (row < before && !row_matches(table, row, values)) {
        row = table->index->next[row];
    }
    return row < before ? row : before;
}

static size_t scan(const struct blp_table *table, const struct blp_term *values)
{
    size_t row = 0;
    for (size_t i = 0; values[0].kind == BLP_NUMBER && i < LEADING_ROWS; i++) {
        row += table->index->ceilings[i] < values[0].number;
    }
    for (size_t column = 0; row < table->rows;) {
        size_t at = row * table->columns + column;
        const struct blp_pattern *pattern = &table->patterns[at];
        if (!blp_pattern_matches(pattern, values[column])) {
            bool too_low =
                pattern->kind == BLP_MATCH_RANGE && values[column].kind == BLP_NUMBER &&
                (values[column].number < pattern->range.low ||
                 (values[column].number == pattern->range.low && !pattern->range.includes_low));
            row = too_low ? table->index->skips[at].if_too_low : table->index->skips[at].otherwise;
            column = 0;
        } else if (++column == table->columns) {
            return row;
        }
    }
    return BLP_NO_ROW;
}

size_t blp_table_match(const struct blp_table *table, const struct blp_term *values)
{
    const struct blp_row_index *index = table->index;
    if (index != NULL && index->key_count == 0) {
        return scan(table, values);
    }
    if (index != NULL) {
        size_t first = BLP_NO_ROW;
        for (const struct key *key = index->keys; key < index->keys + index->key_count; key++) {
            size_t chain = key->buckets[values[key->column].hash & key->mask];
            first = match_chain(table, chain, first, values);
        }
        return match_chain(table, index->unkeyed, first, values);
    }
    for (size_t row = 0; row < table->rows; row++) {
        if (row_matches(table, row, values)) {
            return row;
        }
    }
    return BLP_NO_ROW;
}
