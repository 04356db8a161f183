/* The indexes of a table against a plain search for the first row that matches. */
#include "tests/unit/support.h"

#include "blp/table.h"

enum { MOST_ROWS = 60, MOST_COLUMNS = 4, BOUNDS = 6, TABLES = 1500, LOOKUPS = 100 };

/* Numbers fall on the bounds of ranges, between them and beyond them. */
static struct blp_term any_value(struct random *random)
{
    static const char *const names[] = {"a", "b", "c"};
    size_t kind = random_below(random, 8);
    if (kind < 2) {
        return kind == 0 ? (struct blp_term){0}
                         : blp_symbol(names[random_below(random, COUNT_OF(names))]);
    }
    return blp_number((double)random_below(random, 2 * BOUNDS + 1) / 2 - 0.5);
}

static struct blp_pattern any_pattern(struct random *random, double share_of_values)
{
    if (random_unit(random) < share_of_values) {
        return (struct blp_pattern){BLP_MATCH_VALUE, .value = any_value(random)};
    }
    size_t low = random_below(random, BOUNDS);
    size_t high = low + random_below(random, BOUNDS - low);
    struct blp_range range = {random_below(random, 4) == 0 ? -INFINITY : (double)low,
                              random_below(random, 4) == 0 ? INFINITY : (double)high,
                              random_below(random, 2) == 0, random_below(random, 2) == 0};
    return (struct blp_pattern){random_below(random, 8) == 0 ? BLP_MATCH_ANY : BLP_MATCH_RANGE,
                                .range = range};
}

/* Patterns often repeat the one above, as in a table that was grown as a tree. */
static struct blp_table any_table(struct random *random, size_t most_rows, double share_of_values,
                                  struct arena *arena)
{
    struct blp_table table = {.rows = 1 + random_below(random, most_rows),
                              .columns = 1 + random_below(random, MOST_COLUMNS)};
    double share_of_repeats = 0.8 * random_unit(random);
    table.patterns = arena_alloc(arena, table.rows * table.columns, sizeof *table.patterns);
    for (size_t at = 0; at < table.rows * table.columns; at++) {
        table.patterns[at] = at >= table.columns && random_unit(random) < share_of_repeats
                                 ? table.patterns[at - table.columns]
                                 : any_pattern(random, share_of_values);
    }
    return table;
}

static bool matches(const struct blp_pattern *pattern, struct blp_term value)
{
    const struct blp_range *range = &pattern->range;
    if (pattern->kind != BLP_MATCH_RANGE) {
        return pattern->kind == BLP_MATCH_ANY || blp_term_compare(pattern->value, value) == 0;
    }
    return value.kind == BLP_NUMBER && value.number >= range->low && value.number <= range->high &&
           (value.number != range->low || range->includes_low) &&
           (value.number != range->high || range->includes_high);
}

static size_t first_match(const struct blp_table *table, const struct blp_term *values)
{
    for (size_t row = 0; row < table->rows; row++) {
        size_t matching = 0;
        for (size_t column = 0; column < table->columns; column++) {
            matching += matches(&table->patterns[row * table->columns + column], values[column]);
        }
        if (matching == table->columns) {
            return row;
        }
    }
    return BLP_NO_ROW;
}

static void compare_on_random_tables(uint64_t seed, size_t most_rows, double share_of_values)
{
    struct random random = random_seeded(seed);
    struct arena arena = {0};
    size_t late_matches = 0;
    for (size_t i = 0; i < TABLES; i++) {
        struct blp_table table = any_table(&random, most_rows, share_of_values, &arena);
        blp_table_index(&table, &arena);
        for (size_t lookup = 0; lookup < LOOKUPS; lookup++) {
            struct blp_term values[MOST_COLUMNS];
            for (size_t column = 0; column < MOST_COLUMNS; column++) {
                values[column] = any_value(&random);
            }
            size_t expected = first_match(&table, values);
            assert_int_equal(blp_table_match(&table, values), expected);
            late_matches += table.index != NULL && expected != BLP_NO_ROW && expected > 3;
        }
        arena_reset(&arena);
    }
    assert_true(late_matches > TABLES * LOOKUPS / 20);
    arena_free(&arena);
}

TEST(hashing_a_column_of_values_finds_the_first_match)
{
    compare_on_random_tables(2, MOST_ROWS, 0.8);
}

TEST(rows_without_a_value_in_one_key_are_found_by_another)
{
    compare_on_random_tables(3, 150, 0.45);
}

RUN_TESTS(CASE(rows_without_a_value_in_one_key_are_found_by_another),
          CASE(hashing_a_column_of_values_finds_the_first_match))
