/* Tests that are decided from a column's bins, against the same splits on its numbers. */
#include "tests/unit/support.h"

#include "learner/model/fork.h"

enum { COLUMNS = 2, ROWS = 500, TESTS = 40 };

static struct blp_term any_value(struct random *random, size_t distinct)
{
    size_t kind = random_below(random, 10);
    return kind == 0   ? (struct blp_term){0}
           : kind == 1 ? blp_symbol("off")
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
        window_append(window, LABEL_NORMAL, window->seen + 1);
    }
}

static void recut(struct window *window)
{
    for (size_t i = 0; i < COLUMNS; i++) {
        column_recut(&window->columns.items[i], window_size(window), window->seen);
    }
}

/* Thresholds fall on cuts, between them and beyond them. */
static struct split any_split(const struct window *window, const struct scale *older,
                              struct random *random, size_t distinct)
{
    struct split split = {.column = (uint32_t)random_below(random, COLUMNS)};
    const struct column *column = &window->columns.items[split.column];
    const struct scale *scale = random_below(random, 2) == 0 ? older : &column->scale;
    size_t kind = random_below(random, 4);
    split.by_value = kind == 0;
    split.scale = kind == 1 && scale->steps > 0 ? scale : NULL;
    split.threshold = kind == 2 ? column->cuts.at[random_below(random, column->cuts.count)]
                                : (double)random_below(random, 2 * distinct + 4) / 8 - 0.25;
    return split;
}

static void check_selection(const struct window *window, const struct context *context)
{
    uint32_t slots[2 * ROWS];
    size_t count = window_select(window, context, slots);
    size_t found = 0;
    for (uint32_t slot = 0; slot < window_size(window); slot++) {
        bool meets = true;
        for (size_t level = 0; level < context->depth; level++) {
            const struct condition *condition = &context->conditions[level];
            meets = meets && split_slot(window, condition->split, slot) == condition->outcome;
        }
        assert_true(!meets || (found < count && slots[found++] == slot));
    }
    assert_int_equal(found, count);
}

static void check_sums(struct window *window, struct split split, struct random *random)
{
    struct fork *fork = split.scale != NULL
                            ? fork_new_curve(split.column, split.scale, &(struct curve_prior){0})
                            : fork_new(split, 1);
    for (uint32_t slot = 0; slot < 4; slot++) {
        fork_reach(fork, split_slot(window, split, slot), window);
    }
    for (size_t i = 0; i < fork->cells.count; i++) {
        fork->cells.items[i].weight.mean = random_unit(random);
    }
    float sums[2 * ROWS];
    fork_sum_all(fork, window, sums);
    for (uint32_t slot = 0; slot < window_size(window); slot++) {
        assert_near(sums[slot], fork_sum(fork, window, slot), 1e-6);
    }
    fork_free(fork, window);
}

TEST(bins_give_the_outcomes_that_numbers_give)
{
    struct random random = random_seeded(1);
    for (size_t distinct = 2; distinct < 5000; distinct *= 3) {
        struct window window;
        window_init(&window);
        add_rows(&window, &random, distinct);
        recut(&window);
        struct scale older = window.columns.items[0].scale;
        add_rows(&window, &random, distinct);
        recut(&window);
        for (size_t trial = 0; trial < TESTS; trial++) {
            struct context context = {.depth = 1 + trial % 3};
            for (size_t level = 0; level < context.depth; level++) {
                struct split split = any_split(&window, &older, &random, distinct);
                struct splitter splitter = splitter_for(&window, split);
                for (uint32_t slot = 0; slot < window_size(&window); slot++) {
                    assert_int_equal(splitter_outcome(&splitter, slot),
                                     split_slot(&window, split, slot));
                }
                context.conditions[level] =
                    (struct condition){split, split_slot(&window, split, (uint32_t)trial)};
            }
            check_selection(&window, &context);
            check_sums(&window, context.conditions[0].split, &random);
        }
        window_free(&window);
    }
}

RUN_TESTS(CASE(bins_give_the_outcomes_that_numbers_give))
