/* Finds tests that one member passes together, and what to ask of the members that do. Each first
 * test is tried with the best second one, and the best pairs are improved a test at a time. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "features/compound.h"
#include "learner/search/member_rule.h"

/* Visits to one value of one member that the first tests may take. */
enum { WORK = 3000000 };

enum { SCANNED_CODES = 4096, FIRST_CODES = 12, IMPROVED = 2, COARSE = 4, FINE_STEPS = 10 };

struct member {
    uint32_t slot, point;
};

/* In the order of their points. */
typedef VEC(struct member) member_list;

/* That some member passes all the tests. */
struct conjunction {
    struct test tests[MOST_TESTS];
    size_t count;
    double gain;
};

static void select_members(const struct member_search *search, const struct test *tests,
                           size_t count, member_list *members)
{
    members->count = 0;
    for (uint32_t point = 0; point < search->combiner.points.count; point++) {
        for (uint64_t at = search->ranges[point].first; at < search->ranges[point].end; at++) {
            bool passes = true;
            for (size_t i = 0; passes && i < count; i++) {
                passes = test_holds(search, &tests[i], member_slot(at));
            }
            if (passes) {
                VEC_PUSH(members, (struct member){member_slot(at), point});
            }
        }
    }
}

/* Each point counts once: at its members' highest bin, at their lowest, and for each of their
 * codes. */
struct presence {
    struct tally highest[CELL_FIRST_CATEGORY], lowest[CELL_FIRST_CATEGORY];
    struct code {
        struct tally tally;
        uint32_t after; /* the last point counted, plus 1 */
    } * codes;
};

static void count_presence(const struct member_search *search, const struct column *column,
                           const member_list *members, struct presence *presence)
{
    for (size_t i = 0; i < members->count;) {
        uint32_t at = members->items[i].point;
        const struct point *point = &search->combiner.points.items[at];
        struct tally own = {point->gradient, point->curvature};
        uint32_t high = 0;
        uint32_t low = UINT32_MAX;
        for (; i < members->count && members->items[i].point == at; i++) {
            uint32_t cell = column->cells[members->items[i].slot];
            if (cell_is_number(cell)) {
                high = cell > high ? cell : high;
                low = cell < low ? cell : low;
            } else if (presence->codes[cell].after <= at) {
                presence->codes[cell].after = at + 1;
                tally_add(&presence->codes[cell].tally, own);
            }
        }
        if (high > 0) {
            tally_add(&presence->highest[high], own);
            tally_add(&presence->lowest[low], own);
        }
    }
}

static void offer_test(const struct member_search *search, struct test test, struct tally some,
                       struct conjunction *best)
{
    double gain = some.curvature > 0 ? search_gain(search, some) : 0;
    if (gain > best->gain) {
        best->tests[best->count - 1] = test;
        best->gain = gain;
    }
}

/* Replaces the conjunction's last test if one of this quantity is better. The members pass the
 * others. */
static void scan(const struct member_search *search, uint32_t quantity, const member_list *members,
                 struct conjunction *best)
{
    const struct column *column = search->quantities.items[quantity].column;
    if (column_span(column) > SCANNED_CODES) {
        return;
    }
    struct presence presence = {.codes = mem_alloc(column_span(column), sizeof *presence.codes)};
    count_presence(search, column, members, &presence);
    struct tally above = {0};
    struct tally below = {0};
    for (size_t low = 0; low < column->cuts.count; low++) {
        size_t high = column->cuts.count - 1 - low;
        tally_add(&below, presence.lowest[CELL_FIRST_BIN + low]);
        tally_add(&above, presence.highest[CELL_FIRST_BIN + high + 1]);
        offer_test(search, (struct test){quantity, BLP_AT_MOST, .threshold = column->cuts.at[low]},
                   below, best);
        offer_test(search, (struct test){quantity, BLP_GREATER, .threshold = column->cuts.at[high]},
                   above, best);
    }
    for (uint32_t cell = CELL_FIRST_CATEGORY; cell < column_span(column); cell++) {
        offer_test(search, (struct test){quantity, BLP_EQUAL, .cell = cell},
                   presence.codes[cell].tally, best);
    }
    free(presence.codes);
}

/* With the best test that can be added, which must save more than its cost. */
static struct conjunction extend(const struct member_search *search, struct conjunction conjunction,
                                 member_list *members)
{
    struct conjunction longer = conjunction;
    select_members(search, conjunction.tests, conjunction.count, members);
    longer.count++;
    longer.gain += search->test_cost;
    for (uint32_t quantity = 0; quantity < search->quantities.count; quantity++) {
        scan(search, quantity, members, &longer);
    }
    return longer.gain > conjunction.gain + search->test_cost ? longer : conjunction;
}

static double gain_of(const struct member_search *search, const member_list *members)
{
    struct tally some = {0};
    for (size_t i = 0; i < members->count; i++) {
        const struct point *point = &search->combiner.points.items[members->items[i].point];
        if (i == 0 || members->items[i].point != members->items[i - 1].point) {
            tally_add(&some, (struct tally){point->gradient, point->curvature});
        }
    }
    return search_gain(search, some);
}

static struct conjunction without(struct conjunction conjunction, size_t at)
{
    mem_remove(conjunction.tests, &conjunction.count, at, sizeof *conjunction.tests);
    return conjunction;
}

/* Chooses each test again beside the others, and drops one that no longer pays. */
static struct conjunction improve(const struct member_search *search,
                                  struct conjunction conjunction, size_t most, member_list *members)
{
    for (int round = 0; round < 2; round++) {
        for (size_t turns = conjunction.count; turns > 0 && conjunction.count > 1; turns--) {
            conjunction = without(conjunction, 0);
            select_members(search, conjunction.tests, conjunction.count, members);
            conjunction.gain = gain_of(search, members);
            conjunction = extend(search, conjunction, members);
        }
        size_t before = conjunction.count;
        conjunction =
            round == 0 && before < most ? extend(search, conjunction, members) : conjunction;
        round += conjunction.count == before;
    }
    return conjunction;
}

double quantity_gain(const struct member_search *search, uint32_t quantity)
{
    member_list members = {0};
    struct conjunction alone = {.count = 1};
    select_members(search, NULL, 0, &members);
    scan(search, quantity, &members, &alone);
    free(members.items);
    return alone.gain;
}

/* Neither of two tests need help alone, so a first one is the quantity's best, or either half of
 * its numbers, or one of its codes. Returns how many. */
static size_t list_first_tests(const struct member_search *search, uint32_t quantity,
                               const member_list *all, struct test *tests)
{
    const struct column *column = search->quantities.items[quantity].column;
    struct conjunction alone = {.count = 1, .gain = search->test_cost};
    scan(search, quantity, all, &alone);
    size_t count = alone.gain > search->test_cost;
    tests[0] = alone.tests[0];
    for (int above = 0; column->cuts.count > 0 && above < 2; above++) {
        tests[count++] = (struct test){quantity, above ? BLP_GREATER : BLP_AT_MOST,
                                       .threshold = column->cuts.at[column->cuts.count / 2]};
    }
    /* The codes of some members, so the commoner ones mostly. */
    for (size_t i = 0; i < 4 * (size_t)FIRST_CODES && i < all->count && count < FIRST_CODES; i++) {
        uint32_t cell =
            column->cells[all->items[(i * 7919 + search->fit->search->fits) % all->count].slot];
        bool is_new = cell >= CELL_FIRST_CATEGORY;
        for (size_t j = 0; j < count; j++) {
            is_new = is_new && tests[j].cell != cell;
        }
        tests[count] = (struct test){quantity, BLP_EQUAL, .cell = cell};
        count += is_new;
    }
    return count;
}

static double merit_of(const struct member_search *search, const struct conjunction *conjunction)
{
    return conjunction->gain - search->test_cost * (double)conjunction->count;
}

/* Measures come last in the list and are tried first. Then the fields take turns. */
static void find_pairs(const struct member_search *search, struct conjunction *best)
{
    member_list all = {0};
    member_list members = {0};
    size_t count = search->quantities.count;
    size_t fields = count;
    while (fields > 1 && search->quantities.items[fields - 1].kind != MEASURE_NONE) {
        fields--;
    }
    size_t start = (size_t)(hash_mix(search->fit->search->fits) >> 32);
    select_members(search, NULL, 0, &all);
    for (size_t turn = 0, work = 0; turn < count && work < WORK; turn++) {
        struct test tests[FIRST_CODES];
        size_t quantity = turn < count - fields ? fields + turn : (start + turn) % fields;
        for (size_t i = list_first_tests(search, (uint32_t)quantity, &all, tests); i-- > 0;) {
            select_members(search, &tests[i], 1, &members);
            struct conjunction found = extend(
                search, (struct conjunction){{tests[i]}, 1, gain_of(search, &members)}, &members);
            work += members.count * count + 2 * all.count;
            bool is_worth_it = found.count > 1 || quantity >= fields;
            for (size_t at = 0; is_worth_it && at < IMPROVED; at++) {
                if (merit_of(search, &found) > merit_of(search, &best[at])) {
                    struct conjunction worse = best[at];
                    best[at] = found;
                    found = worse;
                }
            }
        }
    }
    free(all.items);
    free(members.items);
}

/* Moves a threshold to the best of some steps between two numbers. Of those that are about as good,
 * it takes the roundest. */
static void move_threshold(struct member_search *search, struct member_rule *rule, size_t at,
                           const double *steps, size_t count)
{
    if (count == 0) {
        return;
    }
    double merits[CUTS_MAX + 1];
    struct member_rule trial = *rule;
    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        trial.tests[at].threshold = steps[i];
        rule_weigh(search, &trial);
        merits[i] = trial.merit;
        best = merits[i] > merits[best] ? i : best;
    }
    size_t first = best;
    size_t last = best;
    while (first > 0 && merits[first - 1] > merits[best] - search->inflation) {
        first--;
    }
    while (last + 1 < count && merits[last + 1] > merits[best] - search->inflation) {
        last++;
    }
    trial.tests[at].threshold = first < last ? cut_between(steps[first], steps[last]) : steps[best];
    rule_weigh(search, &trial);
    *rule = trial.merit > rule->merit - search->inflation ? trial : *rule;
}

/* By every fourth cut, then by the cuts near the best, and then between those. */
static void sharpen_test(struct member_search *search, struct member_rule *rule, size_t at)
{
    const struct cuts *cuts = &search->quantities.items[rule->tests[at].quantity].column->cuts;
    double steps[CUTS_MAX];
    size_t count = 0;
    for (size_t i = COARSE / 2; i < cuts->count; i += COARSE) {
        steps[count++] = cuts->at[i];
    }
    move_threshold(search, rule, at, steps, count);
    size_t rank = cuts_rank(cuts, rule->tests[at].threshold);
    size_t first = rank > COARSE ? rank - COARSE : 0;
    move_threshold(search, rule, at, cuts->at + first,
                   (rank + COARSE < cuts->count ? rank + COARSE : cuts->count) - first);
    rank = cuts_rank(cuts, rule->tests[at].threshold);
    if (cuts->count < CUTS_MAX || rank == 0 || rank + 1 >= cuts->count) {
        return;
    }
    double width = (cuts->at[rank + 1] - cuts->at[rank - 1]) / FINE_STEPS;
    count = 0;
    for (size_t i = 0; i < FINE_STEPS; i++) {
        double low = cuts->at[rank - 1] + width * (double)i;
        steps[count] =
            isfinite(width) && low < low + width ? cut_between(low, low + width) : cuts->at[rank];
        count += count == 0 || steps[count] > steps[count - 1];
    }
    move_threshold(search, rule, at, steps, count);
}

/* Only one that may get past the bar is worth it. */
static void sharpen(struct member_search *search, struct member_rule *rule)
{
    for (size_t i = 0; rule->merit > search->best.merit / 3 && i < rule->count; i++) {
        if (rule->tests[i].comparison != BLP_EQUAL) {
            sharpen_test(search, rule, i);
        }
    }
}

static void consider(struct member_search *search, struct member_rule rule,
                     struct member_rule *best)
{
    rule_weigh(search, &rule);
    *best = rule.merit > best->merit ? rule : *best;
}

/* A count of those that pass; or, with one test on a number left out, that number's extreme, sum or
 * mean. */
static struct member_rule rule_without(const struct member_rule *count, size_t at,
                                       enum blp_aggregate_kind kind)
{
    struct member_rule rule = *count;
    rule.kind = kind;
    rule.value = count->tests[at].quantity;
    mem_remove(rule.tests, &rule.count, at, sizeof *rule.tests);
    return rule;
}

static enum blp_aggregate_kind extreme_for(const struct test *test)
{
    return test->comparison == BLP_GREATER ? BLP_MAX_OF : BLP_MIN;
}

/* Where it matters only whether any member passes, the extreme of a number says the same, and
 * leaves that cut-off to the table, which is fitted again and again. */
static struct member_rule prefer_an_extreme(struct member_search *search, struct member_rule count)
{
    struct combiner *combiner = &search->combiner;
    for (size_t i = 0; i < combiner->points.count; i++) {
        combiner->values[i] = rule_value(search, &count, search->ranges[i]);
    }
    double promise = combiner_try_values(combiner, search->inflation);
    for (size_t i = 0; i < combiner->points.count; i++) {
        combiner->values[i] = fmin(1, combiner->values[i]);
    }
    bool one_is_enough =
        combiner_try_values(combiner, search->inflation) > promise - search->test_cost;
    for (size_t at = count.count; one_is_enough && at-- > 0;) {
        if (count.tests[at].comparison != BLP_EQUAL) {
            return rule_without(&count, at, extreme_for(&count.tests[at]));
        }
    }
    return count;
}

/* A count of those that pass; or, with one test on a number left out, that number's extreme, sum or
 * mean. */
static void choose_form(struct member_search *search, const struct conjunction *conjunction,
                        struct member_rule *best)
{
    if (conjunction->count == 1 &&
        search->quantities.items[conjunction->tests->quantity].kind == MEASURE_NONE) {
        return;
    }
    struct member_rule count = {BLP_COUNT, conjunction->tests->quantity,
                                .count = conjunction->count};
    memcpy(count.tests, conjunction->tests, sizeof count.tests);
    for (size_t at = 0; at < count.count; at++) {
        const enum blp_aggregate_kind kinds[] = {extreme_for(&count.tests[at]), BLP_SUM, BLP_MEAN};
        for (size_t i = 0; count.tests[at].comparison != BLP_EQUAL && i < COUNT_OF(kinds); i++) {
            consider(search, rule_without(&count, at, kinds[i]), best);
        }
    }
    rule_weigh(search, &count);
    sharpen(search, &count);
    *best = count.merit > best->merit ? prefer_an_extreme(search, count) : *best;
}

void search_tests(struct member_search *search)
{
    uint64_t most = search->fit->search->settings->max_body;
    struct member_rule best = {.merit = -INFINITY};
    for (uint32_t quantity = 0; quantity < search->quantities.count; quantity++) {
        if (search->quantities.items[quantity].column->cuts.count > 0) {
            consider(search, (struct member_rule){BLP_SUM, .value = quantity}, &best);
            consider(search, (struct member_rule){BLP_MEAN, .value = quantity}, &best);
        }
    }
    struct conjunction pairs[IMPROVED] = {0};
    if (most > 1 && !member_is_plain(search->table->fields.items->column.feature)) {
        find_pairs(search, pairs);
    }
    member_list members = {0};
    for (size_t i = 0; i < IMPROVED && pairs[i].count > 0; i++) {
        struct conjunction conjunction =
            improve(search, pairs[i], most < MOST_TESTS ? most : MOST_TESTS, &members);
        choose_form(search, &conjunction, &best);
        /* A third test may only be making up for a rule that takes several members. */
        if (conjunction.count > pairs[i].count) {
            choose_form(search, &pairs[i], &best);
        }
    }
    free(members.items);
    if (best.kind == BLP_SUM || best.kind == BLP_MEAN) {
        sharpen(search, &best);
    }
    search->best = best.merit > search->best.merit ? best : search->best;
}
