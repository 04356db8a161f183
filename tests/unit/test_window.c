/* Rows that are found from a column's cells, against matching each row's values. */
#include "tests/unit/support.h"

#include <stdlib.h>

#include "learner/fit/fitter.h"

enum { COLUMNS = 2, ROWS = 500, TABLES = 60 };

static struct blp_term any_value(struct random *random, size_t distinct)
{
    static const char *const NAMES[] = {"off", "on", "n/a"};
    size_t kind = random_below(random, 10);
    return kind == 0  ? (struct blp_term){0}
           : kind < 3 ? blp_symbol(NAMES[random_below(random, 3)])
                      : blp_number((double)random_below(random, distinct) / 4);
}

static void add_rows(struct window *window, struct random *random, size_t distinct)
{
    struct datum fields[COLUMNS] = {{.key = "a", .kind = DATUM_VALUE},
                                    {.key = "b", .kind = DATUM_VALUE}};
    struct situation situation = situation_empty();
    situation.data.items = fields;
    situation.data.count = COLUMNS;
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t i = 0; i < COLUMNS; i++) {
            fields[i].value = any_value(random, distinct);
        }
        window_add_fields(window, &situation, &(struct background){0}, COLUMNS);
        window_append(window, LABEL_NORMAL, window->seen + 1, window->seen + 1);
    }
}

/* Bounds fall on cuts, between them and beyond them. */
static double any_bound(const struct column *column, struct random *random, size_t distinct)
{
    return random_below(random, 2) ? column->cuts.at[random_below(random, column->cuts.count)]
                                   : (double)random_below(random, 2 * distinct + 4) / 8 - 0.25;
}

static struct blp_pattern any_pattern(const struct column *column, struct random *random,
                                      size_t distinct, struct arena *arena)
{
    size_t kind = random_below(random, 6);
    struct blp_term values[] = {any_value(random, distinct), any_value(random, distinct),
                                blp_symbol("never seen")};
    double low = kind == 2 ? -INFINITY : any_bound(column, random, distinct);
    double high = kind == 3 ? INFINITY : any_bound(column, random, distinct);
    bool includes_low = random_below(random, 2);
    return kind == 0   ? (struct blp_pattern){0}
           : kind == 1 ? blp_pattern_among(values, 1 + random_below(random, 3), arena)
                       : (struct blp_pattern){BLP_MATCH_RANGE,
                                              .range = {fmin(low, high), fmax(low, high),
                                                        includes_low, random_below(random, 2)}};
}

static void check_table(const struct window *window, const sample *points, struct random *random,
                        size_t distinct)
{
    struct clause clause = {.body = {COLUMNS, {0, 1}}};
    const struct column *columns = window->columns.items;
    for (size_t rows = 1 + random_below(random, 1 + random_below(random, 90)); rows > 0; rows--) {
        struct blp_pattern patterns[COLUMNS];
        for (size_t i = 0; i < COLUMNS; i++) {
            patterns[i] = any_pattern(&columns[i], random, distinct, &clause.arena);
        }
        clause_add_row(&clause, patterns, 0);
    }
    uint32_t rows[2 * ROWS];
    clause_assign(&clause, window, points, rows);
    for (size_t slot = 0; slot < points->count; slot++) {
        size_t row =
            blp_table_match(&clause.table, (struct blp_term[]){column_value(&columns[0], slot),
                                                               column_value(&columns[1], slot)});
        assert_int_equal(rows[slot], row != BLP_NO_ROW ? row : clause.table.rows);
    }
    clause_free(&clause);
}

TEST(cells_give_the_rows_that_values_give)
{
    struct random random = random_seeded(1);
    sample points = {0};
    for (uint32_t slot = 0; slot < 2 * ROWS; slot++) {
        VEC_PUSH(&points, (struct point){.slot = slot});
    }
    for (size_t distinct = 2; distinct < 5000; distinct *= 3) {
        struct window window;
        window_init(&window);
        add_rows(&window, &random, distinct);
        window_recut(&window);
        add_rows(&window, &random, distinct);
        for (size_t table = 0; table < TABLES; table++) {
            check_table(&window, &points, &random, distinct);
        }
        window_free(&window);
    }
    free(points.items);
}

TEST(rows_are_ordered_as_they_were_observed_and_not_as_they_were_labelled)
{
    struct window window;
    struct random random = random_seeded(2);
    slot_list order = {0};
    window_init(&window);
    for (uint64_t seq = 1; seq <= WINDOW_ROWS + 3 * KEPT_ROWS; seq++) {
        window_append(&window, seq % 2 ? LABEL_ANOMALY : LABEL_NORMAL, seq,
                      seq + random_below(&random, 900))
            ->first_probability = 0.5F;
    }
    assert_non_null(window_relabel(&window, 3 * KEPT_ROWS - 1, LABEL_NONE, LABEL_ANOMALY));
    window_order(&window, &order);
    assert_int_equal(order.count, WINDOW_SLOTS - 1);
    for (size_t i = 1; i < order.count; i++) {
        assert_true(window.rows[order.items[i - 1]].position <=
                    window.rows[order.items[i]].position);
    }
    free(order.items);
    window_free(&window);
}

RUN_TESTS(CASE(cells_give_the_rows_that_values_give),
          CASE(rows_are_ordered_as_they_were_observed_and_not_as_they_were_labelled))
