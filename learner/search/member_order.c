/* Finds two values of a list whose order matters. */
#include <stdlib.h>

#include "learner/search/member_rule.h"

/* The first so many values to come are tried, so the commoner ones mostly. */
enum { MOST_VALUES = 64 };

struct orders {
    uint32_t cells[MOST_VALUES];
    size_t count;
    uint8_t *numbers; /* by cell: its place among those, plus 1 */
    struct tally before[MOST_VALUES][MOST_VALUES];
};

static void count_point(const struct member_search *search, const struct column *column, size_t at,
                        struct orders *orders)
{
    const struct point *point = &search->combiner.points.items[at];
    uint64_t earlier[MOST_VALUES] = {0}; /* by value: those that have been counted before it */
    uint64_t met = 0;
    for (uint64_t member = search->ranges[at].first; member < search->ranges[at].end; member++) {
        uint32_t cell = column->cells[member_slot(member)];
        /* Numbers are values only while each has a bin to itself. */
        bool is_value = cell >= CELL_FIRST_CATEGORY ||
                        (cell_is_number(cell) && column->cuts.count < CUTS_MAX / 2);
        if (is_value && orders->numbers[cell] == 0 && orders->count < MOST_VALUES) {
            orders->cells[orders->count++] = cell;
            orders->numbers[cell] = (uint8_t)orders->count;
        }
        if (orders->numbers[cell] == 0) {
            continue;
        }
        size_t own = orders->numbers[cell] - 1U;
        for (uint64_t fresh = met & ~earlier[own]; fresh != 0; fresh &= fresh - 1) {
            tally_add(&orders->before[__builtin_ctzll(fresh)][own],
                      (struct tally){point->gradient, point->curvature});
        }
        earlier[own] = met;
        met |= UINT64_C(1) << own;
    }
}

static void search_order(struct member_search *search, uint32_t quantity)
{
    const struct column *column = search->quantities.items[quantity].column;
    struct orders *orders = mem_alloc(1, sizeof *orders);
    orders->numbers = mem_alloc(column_span(column), sizeof *orders->numbers);
    for (size_t at = search->combiner.points.count; at-- > 0;) {
        count_point(search, column, at, orders);
    }
    struct member_rule best = {BLP_COUNT, quantity, .count = 2, .is_order = true};
    for (size_t first = 0; first < orders->count; first++) {
        for (size_t second = 0; second < orders->count; second++) {
            double gain = first != second ? search_gain(search, orders->before[first][second]) : 0;
            if (gain > best.merit) {
                best.merit = gain;
                best.tests[0] = (struct test){quantity, BLP_EQUAL, .cell = orders->cells[first]};
                best.tests[1] = (struct test){quantity, BLP_EQUAL, .cell = orders->cells[second]};
            }
        }
    }
    free(orders->numbers);
    free(orders);
    if (best.merit > search->best.merit) {
        rule_weigh(search, &best);
        search->best = best.merit > search->best.merit ? best : search->best;
    }
}

void search_orders(struct member_search *search)
{
    for (uint32_t at = 0; search->table->is_ordered && at < search->quantities.count; at++) {
        /* "False before true" would only be a roundabout way to say that some member is false. */
        if (search->quantities.items[at].kind == MEASURE_NONE &&
            !column_is_a_flag(search->quantities.items[at].column)) {
            search_order(search, at);
        }
    }
}
