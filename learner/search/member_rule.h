/* The search among one table's members, for a rule that would make a good column.
 * Private to the files beside it. */
#ifndef LEARNER_SEARCH_MEMBER_RULE_H
#define LEARNER_SEARCH_MEMBER_RULE_H

#include "learner/search/combine.h"

enum { MOST_TESTS = 3 };

/* What the search knows of one of the table's fields. */
struct field_standing {
    uint32_t column; /* one of the window's that reads it, for the guard */
    bool is_cleared;
    bool is_usable; /* cleared, or in no need of that */
};

/* A member's field, or a measure of two, whose column is then the search's own. */
struct quantity {
    struct column *column;
    enum measure_kind kind;
    uint32_t fields[2]; /* the same twice for one */
};

struct test {
    uint32_t quantity;
    enum blp_comparison comparison; /* BLP_EQUAL, BLP_GREATER or BLP_AT_MOST */
    uint32_t cell;                  /* that it equals */
    double threshold;
};

/* An aggregate of a quantity, or a count, over the members that pass the tests. Or whether a member
 * that passes the first test comes before one that passes the second. */
struct member_rule {
    enum blp_aggregate_kind kind;
    uint32_t value;
    struct test tests[MOST_TESTS];
    size_t count;
    bool is_order;
    double merit; /* nats: what it promises, less what it takes to choose */
};

struct member_search {
    struct fit *fit;
    const struct member_table *table;
    struct combiner combiner;    /* only points whose members are held */
    struct member_range *ranges; /* by point */
    struct tally total;
    double inflation;
    double test_cost;                 /* nats */
    struct field_standing *standings; /* by field */
    VEC(struct quantity) quantities;
    struct member_rule best; /* its merit starts at the bar */
};

static inline bool test_holds(const struct member_search *search, const struct test *test,
                              uint32_t slot)
{
    const struct column *column = search->quantities.items[test->quantity].column;
    uint32_t cell = column->cells[slot];
    return test->comparison == BLP_EQUAL
               ? cell == test->cell
               : cell_is_number(cell) &&
                     (column->numbers[slot] > test->threshold) == (test->comparison == BLP_GREATER);
}

/* About the nats saved by telling these points from the rest. */
static inline double search_gain(const struct member_search *search, struct tally some)
{
    struct tally rest = {search->total.gradient - some.gradient,
                         fmax(0, search->total.curvature - some.curvature)};
    return tally_gain(some, search->inflation) + tally_gain(rest, search->inflation) -
           tally_gain(search->total, search->inflation);
}

/* Gives a measure its values for some members. */
void quantity_fill(const struct member_search *search, const struct quantity *quantity,
                   struct member_range range);

/* As the engine would find it, with NaN for unknown, and 1 for true. */
double rule_value(const struct member_search *search, const struct member_rule *rule,
                  struct member_range range);

/* What it takes to choose, counted in tests. */
double rule_choices(const struct member_search *search, const struct member_rule *rule);

/* Sets its merit. */
void rule_weigh(struct member_search *search, struct member_rule *rule);

/* Gives it a column, with a value for each example whose members are held. NO_COLUMN if it has one
 * already, or cannot have one. */
uint32_t rule_make_column(struct member_search *search, const struct member_rule *rule);

/* Puts its fields to the guard, unless they are usable. Returns whether they all are now. */
bool rule_prove(struct member_search *search, const struct member_rule *rule, uint32_t column);

/* Each raises the search's best if it can. */
void search_tests(struct member_search *search);
void search_orders(struct member_search *search);

/* The most that one test of the quantity saves. */
double quantity_gain(const struct member_search *search, uint32_t quantity);

#endif
