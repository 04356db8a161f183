#include "blp/table.h"

#include <math.h>

#include "base/memory.h"
#include <stdlib.h>

enum { FEW_VALUES = 12, MOST_KEYS = 3 };

/* Rows chained by the hash of their value in one column. */
struct key {
    size_t column;
    size_t mask;
    size_t *buckets;
};

/* A column with many values is a key. The rows without a value there, such as fallbacks, may have
 * another key, and those left over have a chain of their own. Every chain is in table order.
 *
 *  */
struct blp_row_index {
    struct key keys[MOST_KEYS];
    size_t key_count;
    size_t unkeyed;
    size_t *next;
};

struct blp_pattern blp_pattern_among(const struct blp_term *values, size_t count,
                                     struct arena *arena)
{
    if (count == 1) {
        return (struct blp_pattern){BLP_MATCH_VALUE, .value = values[0]};
    }
    uint32_t mask = 7;
    while (mask < 3 * count) {
        mask = 2 * mask + 1;
    }
    uint32_t *slots = arena_alloc(arena, (size_t)mask + 1, sizeof *slots);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = values[i].hash & mask;
        while (slots[at] != 0) {
            at = (at + 1) & mask;
        }
        slots[at] = i + 1;
    }
    struct blp_set set = {arena_copy(arena, values, count, sizeof *values), count, slots, mask};
    return (struct blp_pattern){BLP_MATCH_SET, .set = arena_copy(arena, &set, 1, sizeof set)};
}

size_t blp_pattern_values(const struct blp_pattern *pattern, const struct blp_term **values)
{
    *values = pattern->kind == BLP_MATCH_SET ? pattern->set->values : &pattern->value;
    return pattern->kind == BLP_MATCH_SET ? pattern->set->count : pattern->kind == BLP_MATCH_VALUE;
}

struct blp_pattern blp_pattern_copy(struct blp_pattern pattern, struct arena *arena)
{
    const struct blp_term *values = NULL;
    size_t count = blp_pattern_values(&pattern, &values);
    struct blp_term *copies = mem_alloc(count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        copies[i] = blp_term_copy(arena, values[i]);
    }
    pattern = count > 0 ? blp_pattern_among(copies, count, arena) : pattern;
    free(copies);
    return pattern;
}

bool blp_pattern_is_numeric(const struct blp_pattern *pattern)
{
    const struct blp_term *values = NULL;
    bool numeric = pattern->kind == BLP_MATCH_RANGE;
    for (size_t i = blp_pattern_values(pattern, &values); i > 0 && !numeric; i--) {
        numeric = values[i - 1].kind == BLP_NUMBER;
    }
    return numeric;
}

static bool set_has(const struct blp_set *set, struct blp_term value)
{
    for (uint32_t at = value.hash & set->mask; set->slots[at] != 0; at = (at + 1) & set->mask) {
        if (blp_term_equal(set->values[set->slots[at] - 1], value)) {
            return true;
        }
    }
    return false;
}

bool blp_pattern_matches(const struct blp_pattern *pattern, struct blp_term value)
{
    if (pattern->kind != BLP_MATCH_RANGE) {
        return pattern->kind == BLP_MATCH_SET
                   ? set_has(pattern->set, value)
                   : pattern->kind == BLP_MATCH_ANY || blp_term_equal(pattern->value, value);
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

void blp_table_index(struct blp_table *table, struct arena *arena)
{
    table->numeric = 0;
    for (size_t i = 0; i < table->rows * table->columns; i++) {
        table->numeric |= (uint64_t)blp_pattern_is_numeric(&table->patterns[i])
                          << i % table->columns;
    }
    if (table->rows <= FEW_VALUES || table->columns == 0) {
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
    table->index = index->key_count > 0 ? index : NULL;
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
        size_t first = BLP_NO_ROW;
        for (size_t i = 0; i < index->key_count; i++) {
            const struct key *key = &index->keys[i];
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
