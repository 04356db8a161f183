/* Tests are added by FOIL's gain until the rule is pure (Quinlan, Learning Logical Definitions from
 * Relations). Then each is taken out in turn, and the best test that the others leave takes its
 * place. That is where a measure of two fields can replace a corner that only stood in for it.
 *
 * Here a point's gradient and curvature are its weight as an anomaly and as a normal example, so
 * that histograms count those. */
#include "learner/search/conjunction.h"

#include <math.h>
#include <string.h>

#include "base/sort.h"
#include "learner/search/combine.h"

/* The chance of an anomaly that a rule claims, and the least share of them that it must cover. */
static const double CLAIM = 0.95;
static const double LEAST_PRECISION = 0.7;
/* A rule that has grown no purer than this is not worth mending. */
static const double HOPELESS = 0.45;
/* Anomalies that are commoner than this are not exceptions to list. */
static const double COMMONEST = 0.5;
/* Just outside a rule, among so many times its own points, the risk must fall to this share. */
static const double EDGE_WIDTH = 0.5;
static const double EDGE = 0.35;
/* Nats for a test, and more for one of a measure. Of measures that do alike, a difference reads
 * best. */
static const double TEST_COST = 4;
static const double MEASURE_COSTS[MEASURE_KINDS] = {
    [MEASURE_DIFFERENCE] = 5, [MEASURE_PRODUCT] = 6, [MEASURE_RATIO] = 7};
enum { FEWEST_ANOMALIES = 6, PASSES = 3, MOST_PARTNERS = 8 };

struct seeker {
    struct fit *fit;
    const sample *open;
    struct conjunction rule;
    struct tally claim; /* nats that the rule saves on an anomaly, and loses on a normal example */
    bool is_growing;
    sample region;      /* the open points that pass the other tests */
    struct tally whole; /* of those */
};

/* A test of a column, or of a measure that has none yet. */
struct offer {
    struct split test;
    enum measure_kind kind;
    uint32_t partner;
    double worth; /* less its price */
};

static double precision_of(struct tally tally)
{
    return tally.gradient / (tally.gradient + tally.curvature + 1);
}

static double worth_of(const struct seeker *seeker, struct tally part)
{
    if (!seeker->is_growing) {
        return part.gradient * seeker->claim.gradient - part.curvature * seeker->claim.curvature;
    }
    double lift = precision_of(part) / precision_of(seeker->whole);
    return lift > 1 ? part.gradient * logf((float)lift) : 0;
}

bool conjunction_covers(const struct conjunction *rule, const struct window *window, uint32_t slot)
{
    size_t passed = 0;
    while (passed < rule->count &&
           split_matches(&rule->tests[passed], &window->columns.items[rule->tests[passed].column],
                         slot)) {
        passed++;
    }
    return passed == rule->count;
}

static void find_region(struct seeker *seeker)
{
    struct point *region = VEC_RESERVE(&seeker->region, seeker->open->count);
    size_t count = 0;
    struct tally whole = {0};
    for (size_t i = 0; i < seeker->open->count; i++) {
        const struct point *point = &seeker->open->items[i];
        if (conjunction_covers(&seeker->rule, seeker->fit->window, point->slot)) {
            region[count++] = *point;
            tally_add(&whole, (struct tally){point->gradient, point->curvature});
        }
    }
    seeker->region.count = count;
    seeker->whole = whole;
}

static double price_of(struct fit *fit, uint32_t column, enum measure_kind kind)
{
    return fit->fitter.caution *
           (TEST_COST * fitter_inflation(&fit->fitter, column) + MEASURE_COSTS[kind]);
}

static double price_of_column(struct fit *fit, uint32_t column)
{
    return price_of(fit, column, fit->window->columns.items[column].feature->measure.kind);
}

/* The best test of the cells, before its price. */
static struct offer best_test(const struct seeker *seeker, const struct tally *cells, size_t span,
                              const struct cuts *cuts)
{
    struct offer best = {.worth = -INFINITY};
    for (int above = 0; above < 2; above++) {
        struct tally part = {0};
        for (size_t passed = 0; passed < cuts->count; passed++) {
            struct tally cell = cells[CELL_FIRST_BIN + (above ? cuts->count - passed : passed)];
            tally_add(&part, cell);
            double worth = cell.gradient > 0 ? worth_of(seeker, part) : -INFINITY;
            if (worth > best.worth) {
                best.worth = worth;
                best.test.kind = above ? SPLIT_ABOVE : SPLIT_AT_MOST;
                best.test.threshold = cuts->at[above ? cuts->count - 1 - passed : passed];
            }
        }
    }
    for (size_t cell = CELL_FIRST_CATEGORY; cell < span; cell++) {
        double worth = cells[cell].gradient > 0 ? worth_of(seeker, cells[cell]) -
                                                      log((double)(span - CELL_FIRST_CATEGORY))
                                                : -INFINITY;
        if (worth > best.worth) {
            best = (struct offer){
                {.kind = SPLIT_AMONG, .among = {(uint16_t)cell}, .among_count = 1}, .worth = worth};
        }
    }
    return best;
}

struct neighbour {
    double number, worth;
};

static int compare_neighbours(const void *left, const void *right)
{
    double first = ((const struct neighbour *)left)->number;
    double second = ((const struct neighbour *)right)->number;
    return (first > second) - (first < second);
}

/* Moves the threshold to the best place in the two bins around it. */
static void sharpen(const struct seeker *seeker, struct offer *offer)
{
    const struct column *column = &seeker->fit->window->columns.items[offer->test.column];
    uint32_t below = CELL_FIRST_BIN + cuts_rank(&column->cuts, offer->test.threshold);
    double sign = offer->test.kind == SPLIT_ABOVE ? -1 : 1;
    double worth = offer->worth;
    VEC(struct neighbour) near = {0};
    for (size_t i = 0; i < seeker->region.count; i++) {
        const struct point *point = &seeker->region.items[i];
        uint32_t cell = column->cells[point->slot];
        if (cell - below < 2 && cell_is_number(cell)) {
            double own = sign * worth_of(seeker, (struct tally){point->gradient, point->curvature});
            VEC_PUSH(&near, (struct neighbour){column->numbers[point->slot], own});
            worth -= cell == below ? own : 0;
        }
    }
    VEC_SORT(&near, compare_neighbours);
    for (size_t i = 0; i + 1 < near.count; i++) {
        worth += near.items[i].worth;
        if (near.items[i].number < near.items[i + 1].number && worth > offer->worth - 1e-6) {
            offer->worth = worth;
            offer->test.threshold = cut_between(near.items[i].number, near.items[i + 1].number);
        }
    }
    free(near.items);
}

static void try_column(struct seeker *seeker, uint32_t at, struct offer *best)
{
    struct fit *fit = seeker->fit;
    const struct column *column = &fit->window->columns.items[at];
    histogram_fill(&fit->fitter.cells, column, seeker->region.items, seeker->region.count);
    struct offer offer =
        best_test(seeker, fit->fitter.cells.items, fit->fitter.cells.count, &column->cuts);
    offer.test.column = at;
    if (!seeker->is_growing && offer.test.kind != SPLIT_AMONG &&
        offer.worth > fmax(0, best->worth / 2)) {
        sharpen(seeker, &offer);
    }
    offer.worth -= offer.worth > best->worth ? price_of_column(fit, at) : 0;
    *best = offer.worth > best->worth ? offer : *best;
}

/* Its bins are cut at the anomalies, since a rule's threshold lies beside one. */
static void try_measure(struct seeker *seeker, enum measure_kind kind, uint32_t first,
                        uint32_t second, struct offer *best)
{
    const struct column *left = &seeker->fit->window->columns.items[first];
    const struct column *right = &seeker->fit->window->columns.items[second];
    double *values = mem_alloc_unzeroed(2 * (seeker->region.count + 1) * sizeof *values);
    double *anomalies = values + seeker->region.count;
    size_t count = 0;
    for (size_t i = 0; i < seeker->region.count; i++) {
        uint32_t slot = seeker->region.items[i].slot;
        bool known = cell_is_number(left->cells[slot]) && cell_is_number(right->cells[slot]);
        anomalies[count] = values[i] =
            known ? measure_arithmetic(kind, left->numbers[slot], right->numbers[slot]) : NAN;
        count += seeker->region.items[i].gradient > 0 && isfinite(values[i]);
    }
    sort_doubles(anomalies, count);
    struct cuts cuts = {.count = count < CUTS_MAX ? count : CUTS_MAX};
    for (size_t i = 0; i < cuts.count; i++) {
        size_t rank = i * (count - 1) / (cuts.count > 1 ? cuts.count - 1 : 1);
        cuts.at[i] = anomalies[rank];
    }
    cuts_pad(&cuts);
    struct tally cells[CELL_FIRST_CATEGORY] = {0};
    for (size_t i = 0; i < seeker->region.count; i++) {
        const struct point *point = &seeker->region.items[i];
        tally_add(&cells[isfinite(values[i]) ? CELL_FIRST_BIN + cuts_rank(&cuts, values[i])
                                             : CELL_UNKNOWN],
                  (struct tally){point->gradient, point->curvature});
    }
    free(values);
    double worth =
        best_test(seeker, cells, COUNT_OF(cells), &cuts).worth - price_of(seeker->fit, first, kind);
    *best = worth > best->worth ? (struct offer){{.column = first}, kind, second, worth} : *best;
}

/* Measures of the field with those of the rule, and with some of the others in turn. */
static void try_measures(struct seeker *seeker, uint32_t field, const struct body *fields,
                         struct offer *best)
{
    struct fit *fit = seeker->fit;
    size_t others = 0;
    struct offer measure = *best;
    size_t columns = fit->window->columns.count;
    for (size_t turn = 0; turn < columns; turn++) {
        uint32_t partner = (uint32_t)((turn + fit->search->fits * MOST_PARTNERS) % columns);
        bool tried = false;
        for (enum measure_kind kind = MEASURE_DIFFERENCE;
             kind <= MEASURE_PRODUCT && (others < MOST_PARTNERS || body_has(fields, partner));
             kind++) {
            if (combine_suits(fit, kind, field, partner)) {
                try_measure(seeker, kind, field, partner, &measure);
                tried = true;
            }
        }
        others += tried;
    }
    uint32_t made = measure.kind != MEASURE_NONE
                        ? combine_column(fit, measure.kind, field, measure.partner)
                        : NO_COLUMN;
    if (made != NO_COLUMN) {
        try_column(seeker, made, best);
    }
}

static struct body body_of(const struct conjunction *rule)
{
    struct body body = {0};
    for (size_t i = 0; i < rule->count; i++) {
        body_add(&body, rule->tests[i].column);
    }
    return body;
}

/* Improves on `best` among the region's points, with any column that the rule may gain. */
static void try_columns(struct seeker *seeker, struct offer *best)
{
    struct fit *fit = seeker->fit;
    for (size_t i = 0; i < fit->usable.count; i++) {
        struct body body = body_of(&seeker->rule);
        body_add(&body, fit->usable.items[i]);
        if (body.count <= body_limit(fit->search->settings, fit->window) &&
            fit_allows(fit, &body)) {
            try_column(seeker, fit->usable.items[i], best);
        }
    }
}

static bool add_test(struct seeker *seeker)
{
    struct offer best = {.worth = seeker->is_growing ? 0 : worth_of(seeker, seeker->whole)};
    if (seeker->rule.count < MOST_TESTS && seeker->whole.curvature > 0) {
        try_columns(seeker, &best);
    }
    if (best.test.kind != SPLIT_NONE) {
        seeker->rule.tests[seeker->rule.count++] = best.test;
        find_region(seeker);
    }
    return best.test.kind != SPLIT_NONE;
}

static double price_of_rule(struct fit *fit, const struct conjunction *rule)
{
    double price = 0;
    for (size_t i = 0; i < rule->count; i++) {
        price += price_of_column(fit, rule->tests[i].column);
    }
    return price;
}

/* Takes out the tests in the mask, and puts back the best one, if any pays. */
static struct offer replace(struct seeker *seeker, unsigned mask)
{
    struct conjunction before = seeker->rule;
    struct body fields = body_of(&before);
    uint32_t field = NO_COLUMN;
    seeker->rule.count = 0;
    for (size_t i = 0; i < before.count; i++) {
        if (mask >> i & 1) {
            field = before.tests[i].column;
        } else {
            seeker->rule.tests[seeker->rule.count++] = before.tests[i];
        }
    }
    find_region(seeker);
    struct offer best = {.worth = worth_of(seeker, seeker->whole)};
    try_columns(seeker, &best);
    if (seeker->rule.count + 2 <= seeker->fit->search->settings->max_body) {
        const struct measure *measure = &seeker->fit->window->columns.items[field].feature->measure;
        if (measure->field_count == 2) {
            field = window_find_field(seeker->fit->window, measure->fields[0]);
            body_add(&fields, window_find_field(seeker->fit->window, measure->fields[1]));
        }
        if (field != NO_COLUMN) {
            try_measures(seeker, field, &fields, &best);
        }
    }
    best.worth -= price_of_rule(seeker->fit, &seeker->rule);
    if (best.test.kind != SPLIT_NONE) {
        seeker->rule.tests[seeker->rule.count++] = best.test;
    }
    return best;
}

/* Returns whether the rule has become better. One test makes way for another, or two for one. */
static bool mend(struct seeker *seeker, double *merit)
{
    struct conjunction best = seeker->rule;
    const struct conjunction before = seeker->rule;
    double was = *merit;
    for (unsigned mask = 1; mask < 1U << before.count; mask++) {
        seeker->rule = before;
        double worth = __builtin_popcount(mask) <= 2 ? replace(seeker, mask).worth : -INFINITY;
        if (worth > *merit + 1e-6) {
            *merit = worth;
            best = seeker->rule;
        }
    }
    seeker->rule = best;
    find_region(seeker);
    return *merit > was;
}

/* The share of anomalies among the points that only just fail a test. */
static double rate_beyond(struct seeker *seeker, const struct split *test, double weight)
{
    const struct column *column = &seeker->fit->window->columns.items[test->column];
    size_t count = 0;
    for (size_t i = 0; i < seeker->region.count; i++) {
        seeker->region.items[count] = seeker->region.items[i];
        count += !split_matches(test, column, seeker->region.items[i].slot);
    }
    histogram *cells = &seeker->fit->fitter.cells;
    histogram_fill(cells, column, seeker->region.items, count);
    struct tally beyond = {0};
    for (size_t bin = 0; bin <= CUTS_MAX && beyond.gradient + beyond.curvature < weight; bin++) {
        tally_add(
            &beyond,
            cells->items[CELL_FIRST_BIN + (test->kind == SPLIT_ABOVE ? CUTS_MAX - bin : bin)]);
    }
    return precision_of(beyond);
}

/* Where risk rises gradually, the end of a curve is pure too, but has no edge. */
static bool has_edges(struct seeker *seeker)
{
    const struct conjunction rule = seeker->rule;
    const struct tally whole = seeker->whole;
    bool has = true;
    for (size_t i = 0; has && i < rule.count; i++) {
        if (rule.tests[i].kind != SPLIT_AMONG) {
            seeker->rule.tests[i] = seeker->rule.tests[--seeker->rule.count];
            find_region(seeker);
            has = rate_beyond(seeker, &rule.tests[i], EDGE_WIDTH * whole.gradient) <
                  EDGE * precision_of(whole);
            seeker->rule = rule;
        }
    }
    seeker->whole = whole;
    return has;
}

bool conjunction_find(struct conjunction *rule, struct fit *fit, sample *open)
{
    struct seeker seeker = {fit, open, .is_growing = true};
    find_region(&seeker);
    double rate = precision_of(seeker.whole);
    bool found = seeker.whole.gradient >= FEWEST_ANOMALIES && rate < COMMONEST;
    if (found) {
        seeker.claim = (struct tally){log(CLAIM / rate), log((1 - rate) / (1 - CLAIM))};
    }
    while (found && add_test(&seeker)) {
    }
    seeker.is_growing = false;
    found = found && precision_of(seeker.whole) > HOPELESS;
    double merit = worth_of(&seeker, seeker.whole) - price_of_rule(fit, &seeker.rule);
    for (int pass = 0; found && pass < PASSES && mend(&seeker, &merit); pass++) {
    }
    found = found && merit > fit_literal_price(fit) &&
            precision_of(seeker.whole) > LEAST_PRECISION && has_edges(&seeker);
    *rule = seeker.rule;

    rule->price = price_of_rule(fit, rule);
    rule->precision = precision_of(seeker.whole);
    size_t left = 0;
    for (size_t i = 0; i < open->count; i++) {
        open->items[left] = open->items[i];
        left += !conjunction_covers(rule, fit->window, open->items[i].slot);
    }
    open->count = left;
    free(seeker.region.items);
    return found;
}
