#include "learner/search/member_rule.h"

#include "features/compound.h"

void quantity_fill(const struct member_search *search, const struct quantity *quantity,
                   struct member_range range)
{
    const struct column *left = &search->table->fields.items[quantity->fields[0]].column;
    const struct column *right = &search->table->fields.items[quantity->fields[1]].column;
    for (uint64_t member = range.first; quantity->kind != MEASURE_NONE && member < range.end;
         member++) {
        uint32_t slot = member_slot(member);
        column_store(quantity->column, slot,
                     measure_combine(quantity->kind, column_value(left, slot),
                                     column_value(right, slot), NULL));
    }
}

static double order_value(const struct member_search *search, const struct member_rule *rule,
                          struct member_range range)
{
    const uint16_t *cells = search->quantities.items[rule->value].column->cells;
    bool is_known = false;
    bool has_met_first = false;
    bool holds = false;
    for (uint64_t member = range.first; member < range.end; member++) {
        uint32_t cell = cells[member_slot(member)];
        is_known = is_known || cell != CELL_UNKNOWN;
        holds = holds || (has_met_first && cell == rule->tests[1].cell);
        has_met_first = has_met_first || cell == rule->tests[0].cell;
    }
    return is_known ? (double)holds : NAN;
}

double rule_value(const struct member_search *search, const struct member_rule *rule,
                  struct member_range range)
{
    if (rule->is_order) {
        return order_value(search, rule, range);
    }
    const struct column *column = search->quantities.items[rule->value].column;
    enum blp_aggregate_kind kind = rule->kind;
    double result = 0;
    double count = 0;
    for (uint64_t member = range.first; member < range.end; member++) {
        uint32_t slot = member_slot(member);
        bool counts = kind == BLP_COUNT || cell_is_number(column->cells[slot]);
        for (size_t i = 0; counts && i < rule->count; i++) {
            counts = test_holds(search, &rule->tests[i], slot);
        }
        if (counts) {
            double number = kind == BLP_COUNT ? 1 : column->numbers[slot];
            bool is_extreme = kind == BLP_MIN || kind == BLP_MAX_OF;
            result = !is_extreme                                               ? result + number
                     : count == 0 || (number > result) == (kind == BLP_MAX_OF) ? number
                                                                               : result;
            count++;
        }
    }
    return kind == BLP_COUNT || kind == BLP_SUM ? result
           : count == 0                         ? NAN
           : kind == BLP_MEAN                   ? result / count
                                                : result;
}

double rule_choices(const struct member_search *search, const struct member_rule *rule)
{
    /* The aggregate and its field take about half as much choosing as a test. */
    double choices = rule->kind == BLP_COUNT                                      ? 0
                     : search->quantities.items[rule->value].kind != MEASURE_NONE ? 1.5
                                                                                  : 0.5;
    for (size_t i = 0; i < rule->count; i++) {
        choices += 1 + (search->quantities.items[rule->tests[i].quantity].kind != MEASURE_NONE);
    }
    return choices;
}

void rule_weigh(struct member_search *search, struct member_rule *rule)
{
    for (size_t i = 0; i < search->combiner.points.count; i++) {
        search->combiner.values[i] = rule_value(search, rule, search->ranges[i]);
    }
    rule->merit = combiner_try_values(&search->combiner, search->inflation) -
                  rule_choices(search, rule) * search->test_cost;
}

static struct member_quantity name_quantity(const struct member_search *search, uint32_t at)
{
    const struct quantity *quantity = &search->quantities.items[at];
    const struct member_field *fields = search->table->fields.items;
    return (struct member_quantity){
        quantity->kind,
        {fields[quantity->fields[0]].column.feature, fields[quantity->fields[1]].column.feature}};
}

static struct member_test name_test(const struct member_search *search, const struct test *test)
{
    const struct column *column = search->quantities.items[test->quantity].column;
    struct member_test named = {name_quantity(search, test->quantity), test->comparison,
                                blp_number(test->threshold)};
    for (size_t slot = member_slots(search->table); test->comparison == BLP_EQUAL && slot-- > 0;) {
        named.value = column->cells[slot] == test->cell ? column_value(column, slot) : named.value;
    }
    return named;
}

/* Tests come in one order, codes first, so that a rule has one text. */
static int compare_tests(const void *left, const void *right)
{
    const struct test *first = left;
    const struct test *second = right;
    int order = (second->comparison == BLP_EQUAL) - (first->comparison == BLP_EQUAL);
    order = order != 0
                ? order
                : (first->quantity > second->quantity) - (first->quantity < second->quantity);
    return order != 0 ? order : (int)second->comparison - (int)first->comparison;
}

static struct feature *feature_of_rule(const struct member_search *search, struct member_rule rule)
{
    const struct background *background = &search->fit->search->start->background;
    struct member_quantity value = name_quantity(search, rule.value);
    struct member_test tests[MOST_TESTS] = {0};
    mem_sort(rule.tests, rule.is_order ? 0 : rule.count, sizeof *rule.tests, compare_tests);
    for (size_t i = 0; i < rule.count; i++) {
        tests[i] = name_test(search, &rule.tests[i]);
    }
    return rule.is_order
               ? compound_of_order(value.fields[0], tests[0].value, tests[1].value, background)
               : compound_of_members(rule.kind, rule.kind != BLP_COUNT ? &value : NULL, tests,
                                     rule.count, background);
}

/* The first example whose members have all been read for the quantity. */
static uint64_t first_known(const struct member_search *search, uint32_t quantity, uint64_t since)
{
    for (size_t i = 0; i < 2; i++) {
        uint64_t born =
            search->table->fields.items[search->quantities.items[quantity].fields[i]].column.born;
        since = born > since ? born : since;
    }
    return since;
}

uint32_t rule_make_column(struct member_search *search, const struct member_rule *rule)
{
    const struct member_table *table = search->table;
    struct window *window = search->fit->window;
    struct feature *feature = feature_of_rule(search, *rule);
    size_t before = window->features.count;
    uint32_t at = feature != NULL ? window_add_column(window, feature) : NO_COLUMN;
    if (window->features.count == before) {
        return NO_COLUMN;
    }
    struct column *column = &window->columns.items[at];
    column->born = first_known(search, rule->value, table->since);
    for (size_t i = 0; i < rule->count; i++) {
        column->born = first_known(search, rule->tests[i].quantity, column->born);
    }
    for (size_t i = 0; i < search->quantities.count; i++) {
        quantity_fill(search, &search->quantities.items[i],
                      (struct member_range){table->count - member_slots(table), table->count});
    }
    for (size_t slot = 0; slot < window_slots(window); slot++) {
        struct member_range range;
        uint64_t example = window->rows[slot].example;
        double value = example >= column->born && members_of(table, example, &range)
                           ? rule_value(search, rule, range)
                           : NAN;
        bool is_rounded = rule->kind == BLP_SUM || rule->kind == BLP_MEAN;
        column_store(column, slot,
                     isnan(value)     ? (struct blp_term){0}
                     : rule->is_order ? blp_boolean(value > 0)
                     : is_rounded     ? blp_computed_number(value)
                                      : blp_number(value));
    }
    column_recut(column, window_slots(window));
    guard_make_room(search->fit->search->guard);
    fitter_forget(&search->fit->fitter, at);
    return at;
}
