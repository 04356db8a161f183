/* Puts a rule's fields to the guard. A rule of a cause and of noise would win a bet on its
 * own column, and so would one of noise and of the number of members. So each field bets alone,
 * among the members that pass the tests on the other fields. docs/guard.md has the argument. */
#include <stdlib.h>

#include "base/hash.h"
#include "learner/search/member_rule.h"

/* The most thresholds that a number can be tested against, from either side. */
static const double THRESHOLDS = 4096;

/* Nats for the bets that clear nothing, and only keep a field from being put to the guard. */
static const double PLAUSIBLE = 8;

/* On the members that pass its tests. */
struct bet {
    const struct column *values;
    const uint32_t *owners;
    struct test tests[MOST_TESTS + 1];
    size_t count;
    const struct test *outcome; /* in place of the label, unless it is NULL */
    /* If not NULL, one member is drawn, and one that passes this. The value is which came first. */
    const struct test *later;
};

static bool passes(const struct member_search *search, const struct bet *bet, uint64_t member)
{
    bool all = bet->values->cells[member_slot(member)] != CELL_UNKNOWN;
    for (size_t i = 0; all && i < bet->count; i++) {
        all = test_holds(search, &bet->tests[i], member_slot(member));
    }
    return all;
}

/* Returns the range's end if none passes. */
static uint64_t draw_member(const struct member_search *search, const struct bet *bet,
                            struct member_range range)
{
    uint64_t drawn = range.end;
    uint64_t passed = 0;
    for (uint64_t member = range.first; member < range.end; member++) {
        drawn =
            passes(search, bet, member) && hash_mix(member + 1) % ++passed == 0 ? member : drawn;
    }
    return drawn;
}

static struct sighting sighting_of(const struct member_search *search, const struct bet *bet,
                                   const struct window_row *row, uint64_t member)
{
    uint32_t slot = member_slot(member);
    uint32_t cell = bet->values->cells[slot];
    return (struct sighting){
        bet->owners[slot] != 0 ? bet->owners[slot] : (member + 1) << 32, row->example,
        cell_is_number(cell) ? bet->values->numbers[slot] : (double)cell, cell_is_number(cell),
        bet->outcome != NULL ? test_holds(search, bet->outcome, slot)
                             : row->label == LABEL_ANOMALY};
}

static void sight_order(const struct member_search *search, const struct bet *bet,
                        const struct window_row *row, struct member_range range,
                        struct probe *probe)
{
    uint64_t member = draw_member(search, bet, range);
    uint64_t other =
        draw_member(search, &(struct bet){bet->values, .tests = {*bet->later}, .count = 1}, range);
    if (member != range.end && other != range.end) {
        struct sighting sighting = sighting_of(search, bet, row, member);
        sighting.number = other > member;
        sighting.is_number = false;
        VEC_PUSH(&probe->sightings, sighting);
    }
}

/* Shuffled, since a value's place in a sorted list would give it away. */
static void sight_values(const struct member_search *search, const struct bet *bet,
                         const struct window_row *row, struct member_range range,
                         struct probe *probe)
{
    size_t first = probe->sightings.count;
    for (uint64_t member = range.first; member < range.end; member++) {
        if (passes(search, bet, member)) {
            struct sighting sighting = sighting_of(search, bet, row, member);
            size_t last = VEC_PUSH(&probe->sightings, sighting);
            size_t place = first + hash_mix(member + 1) % (last - first + 1);
            probe->sightings.items[last] = probe->sightings.items[place];
            probe->sightings.items[place] = sighting;
        }
    }
}

static struct probe sight(const struct member_search *search, const struct bet *bet)
{
    const struct fit *fit = search->fit;
    struct probe probe = {0};
    for (size_t i = 0; i < fit->order.count; i++) {
        const struct window_row *row = &fit->window->rows[fit->order.items[i]];
        struct member_range range;
        if (fit->order.items[i] < WINDOW_ROWS && members_of(search->table, row->example, &range)) {
            (bet->later != NULL ? sight_order : sight_values)(search, bet, row, range, &probe);
        }
    }
    return probe;
}

static bool reads(const struct quantity *quantity, uint32_t field)
{
    return quantity->fields[0] == field || quantity->fields[1] == field;
}

/* Its commonest code, or the upper half of its numbers. */
static struct test half_of(const struct member_search *search, uint32_t field)
{
    uint32_t at = 0;
    while (search->quantities.items[at].fields[0] != field) {
        at++;
    }
    const struct column *column = search->quantities.items[at].column;
    return column->cuts.count > 0
               ? (struct test){at, BLP_GREATER,
                               .threshold = column->cuts.at[column->cuts.count / 2]}
               : (struct test){at, BLP_EQUAL,
                               .cell = column_commonest(column, member_slots(search->table))};
}

/* A field of a measure may tell nothing alone. It may instead go together with the other field, or
 * tell within half of that. Returns how many such bets there are: none, unless the measure itself
 * tells. */
static size_t add_bets_of_measure(const struct member_search *search,
                                  const struct quantity *measure, uint32_t field, struct bet bet,
                                  double choices, struct probe *bets)
{
    struct bet whole = bet;
    whole.values = measure->column;
    struct probe probe = sight(search, &whole);
    bool tells = probe_prove(&probe, 0, PLAUSIBLE + log(choices)).need == NEED_NOTHING;
    free(probe.sightings.items);
    if (!tells) {
        return 0;
    }
    struct test half = half_of(search, measure->fields[measure->fields[0] == field]);
    bet.outcome = &half;
    bets[0] = sight(search, &bet);
    bet.outcome = NULL;
    bet.tests[bet.count++] = half;
    bets[1] = sight(search, &bet);
    return 2;
}

static bool prove_field(struct member_search *search, const struct member_rule *rule,
                        uint32_t field, const struct quantity *quantity)
{
    const struct member_field *own = &search->table->fields.items[field];
    double fields = (double)search->table->fields.count;
    struct bet bet = {&own->column, .owners = own->owners};
    /* The number of tests, whether there is a measure, and whether it is an order, are choices too.
     */
    double choices = 4 * MOST_TESTS * (quantity->kind != MEASURE_NONE ? fields : 1);
    for (size_t i = 0; !rule->is_order && i < rule->count; i++) {
        const struct quantity *tested = &search->quantities.items[rule->tests[i].quantity];
        if (!reads(tested, field)) {
            bet.tests[bet.count++] = rule->tests[i];
            /* Half of a field's weight is for its codes, and half for its thresholds. */
            choices *= 2 * fields *
                       (rule->tests[i].comparison == BLP_EQUAL
                            ? (double)tested->column->dictionary.entries.count
                            : THRESHOLDS) *
                       (tested->kind != MEASURE_NONE ? fields * MEASURE_KINDS : 1);
        }
    }
    if (rule->is_order) {
        bet.tests[bet.count++] = rule->tests[0];
        bet.later = &rule->tests[1];
        choices *= pow((double)column_span(&own->column), 2);
    }
    struct probe bets[3] = {sight(search, &bet)};
    size_t count = 1 + (quantity->kind != MEASURE_NONE
                            ? add_bets_of_measure(search, quantity, field, bet, choices, bets + 1)
                            : 0);
    struct field_standing *standing = &search->standings[field];
    standing->is_cleared = standing->is_usable =
        guard_look_at_members(search->fit->search->guard, standing->column, bets, count, choices);
    for (size_t i = 0; i < count; i++) {
        free(bets[i].sightings.items);
    }
    return standing->is_usable;
}

bool rule_prove(struct member_search *search, const struct member_rule *rule, uint32_t column)
{
    struct fit *fit = search->fit;
    bool has_looked = false;
    bool good = true;
    for (size_t i = 0; good && i < 2 * (rule->count + 1); i++) {
        const struct quantity *quantity =
            &search->quantities
                 .items[i / 2 < rule->count ? rule->tests[i / 2].quantity : rule->value];
        uint32_t field = quantity->fields[i % 2];
        if (search->standings[field].is_usable) {
            continue;
        }
        /* Only its column shows whether it belongs to an entity that no link names. */
        struct evidence evidence = fit_evidence(fit);
        evidence.since = fit->window->columns.items[column].born;
        good = (has_looked ||
                look_at_column(evidence, &fit->search->guard->probes, column, PLAUSIBLE).need ==
                    NEED_NOTHING) &&
               prove_field(search, rule, field, quantity);
        has_looked = true;
    }
    return good;
}
