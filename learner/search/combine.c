#include "learner/search/combine.h"

#include <stdlib.h>

#include "base/sort.h"
#include "features/compound.h"
#include "learner/fit/smooth.h"
#include "learner/fit/split.h"
#include "learner/search/screen.h"
#include <string.h>

/* Pairs are tried on a sample of the points, and cut at quantiles of a smaller one. */
enum { TRIED_POINTS = 1500, QUANTILE_POINTS = 96, COMPARED_POINTS = 64, PAIR_CELLS = 1 << 15 };
enum { PAIRS_IN_TURN = 4, PAIRS_WITHIN = 6, MOST_IDLE = 6, FEWEST_ROWS = 100 };
enum { MANY_CODES = 12, CODED_PAIRS = 64 };
/* Two numbers so alike are likely to be two readings of one thing, whose difference matters. */
static const double ALIKE = 0.75;
/* A difference makes sense only between numbers in one unit, whose spreads are within this factor.
 */
static const double SIMILAR_SPREAD = 4;
/* Of its size, the least by which a factor of a product or a ratio varies. */
static const double LEAST_VARIATION = 0.05;
/* A measure must promise more than either of its fields, by this many nats and by LEAD_FACTOR. */
static const double LEAD = 6;

static const double LEAD_FACTOR = 1.1;

struct combiner combiner_open(struct fit *fit, uint64_t since)
{
    struct combiner combiner = {fit, .scratch.cells = mem_alloc(WINDOW_SLOTS, sizeof(uint16_t))};
    double total = 1e-9;
    size_t count = 0;
    for (size_t i = 0; i < fit->points.count; i++) {
        bool counts = fit->window->rows[fit->points.items[i].slot].example >= since;
        total += counts ? fabsf(fit->points.items[i].gradient) : 0;
        count += counts;
    }
    double spacing = count > TRIED_POINTS ? total / TRIED_POINTS : 0;
    double reached = 0;
    for (size_t i = 0; i < fit->points.count; i++) {
        struct point point = fit->points.items[i];
        float times = (float)fmax(1, spacing / (fabsf(point.gradient) + 1e-12));
        reached += fit->window->rows[point.slot].example >= since ? 1 / times : 0;
        if (reached >= 1) {
            reached -= 1;
            VEC_PUSH(&combiner.points,
                     (struct point){point.slot, point.weight * times, point.label, point.odds,
                                    point.gradient * times, point.curvature * times});
        }
    }
    combiner.values = mem_alloc(combiner.points.count + QUANTILE_POINTS, sizeof(double));
    return combiner;
}

void combiner_close(struct combiner *combiner)
{
    free(combiner->points.items);
    free(combiner->values);
    free(combiner->scratch.cells);
}

double sampling_inflation(const struct combiner *combiner)
{
    double squares = 1e-9;
    double curvature = 1e-9;
    for (size_t i = 0; i < combiner->points.count; i++) {
        const struct point *point = &combiner->points.items[i];
        squares += point->gradient * point->gradient;
        curvature += point->curvature;
    }
    return fmax(1, squares / curvature);
}

double combiner_promise(struct combiner *combiner, const struct column *column, double inflation)
{
    histogram *cells = &combiner->fit->fitter.cells;
    histogram_fill(cells, column, combiner->points.items, combiner->points.count);
    struct split split = split_find(cells, column, 0, inflation);
    return split.kind != SPLIT_NONE ? split.gain - split.cost : 0;
}

double combiner_try_values(struct combiner *combiner, double inflation)
{
    size_t count = combiner->points.count;
    double *quantiles = combiner->values + count;
    size_t sampled = 0;
    for (size_t i = 0; i < count; i++) {

        if (isfinite(combiner->values[i]) && sampled * count <= i * QUANTILE_POINTS &&
            sampled < QUANTILE_POINTS) {
            quantiles[sampled++] = combiner->values[i];
        }
    }
    struct cuts *cuts = &combiner->scratch.cuts;
    sort_doubles(quantiles, sampled);
    for (cuts->count = 0; cuts->count < CUTS_MAX && cuts->count < sampled; cuts->count++) {
        cuts->at[cuts->count] =
            quantiles[sampled > CUTS_MAX ? cuts->count * (sampled - 1) / (CUTS_MAX - 1)
                                         : cuts->count];
    }
    cuts_pad(cuts);
    for (size_t i = 0; i < count; i++) {
        combiner->scratch.cells[combiner->points.items[i].slot] =
            (uint16_t)(isfinite(combiner->values[i])
                           ? CELL_FIRST_BIN + cuts_rank(cuts, combiner->values[i])
                           : CELL_UNKNOWN);
    }
    return combiner_promise(combiner, &combiner->scratch, inflation);
}

static double try_arithmetic(struct combiner *combiner, enum measure_kind kind,
                             const struct column *left, const struct column *right,
                             double inflation)
{
    for (size_t i = 0; i < combiner->points.count; i++) {
        uint32_t slot = combiner->points.items[i].slot;
        bool known = cell_is_number(left->cells[slot]) && cell_is_number(right->cells[slot]);
        combiner->values[i] =
            known ? measure_arithmetic(kind, left->numbers[slot], right->numbers[slot]) : NAN;
    }
    return combiner_try_values(combiner, inflation);
}

static double try_same(struct combiner *combiner, const struct column *left,
                       const struct column *right, double inflation)
{
    combiner->scratch.cuts.count = 1;
    for (size_t i = 0; i < combiner->points.count; i++) {
        uint32_t slot = combiner->points.items[i].slot;
        bool known = left->cells[slot] != CELL_UNKNOWN && right->cells[slot] != CELL_UNKNOWN;
        combiner->scratch.cells[slot] =
            (uint16_t)(known ? CELL_FIRST_BIN +
                                   (column_value(left, slot).hash == column_value(right, slot).hash)
                             : CELL_UNKNOWN);
    }
    return combiner_promise(combiner, &combiner->scratch, inflation);
}

/* Rare pairs are its point, so it takes all the points. Some pairs share a cell by chance. */
static double try_pair(struct fit *fit, const struct column *left, const struct column *right)
{
    histogram *cells = &fit->fitter.cells;
    size_t span = 256;
    while (span < PAIR_CELLS && span < 2 * fit->points.count &&
           span < 4 * left->dictionary.entries.count * right->dictionary.entries.count) {
        span *= 2;
    }
    VEC_RESIZE(cells, CELL_FIRST_CATEGORY + span);
    memset(cells->items, 0, cells->count * sizeof *cells->items);
    for (size_t i = 0; i < fit->points.count; i++) {
        const struct point *point = &fit->points.items[i];
        uint64_t key =
            hash_mix((uint64_t)left->cells[point->slot] << 16 | right->cells[point->slot]);
        tally_add(&cells->items[CELL_FIRST_CATEGORY + (key & (span - 1))],
                  (struct tally){point->gradient, point->curvature});
    }
    return smooth_promise(cells, 1);
}

static uint32_t make_column(struct fit *fit, enum measure_kind kind, const uint32_t *operands)
{
    struct window *window = fit->window;
    struct feature *feature = compound_of_pair(kind, window->columns.items[operands[0]].feature,
                                               window->columns.items[operands[1]].feature,
                                               &fit->search->start->background);
    size_t before = window->features.count;
    uint32_t at = feature != NULL ? window_add_column(window, feature) : NO_COLUMN;
    if (window->features.count == before) {
        return NO_COLUMN;
    }
    struct column *columns = window->columns.items;
    struct arena arena = {0};
    for (size_t slot = 0; slot < window_slots(window); slot++) {
        column_store(&columns[at], slot,
                     measure_combine(kind, column_value(&columns[operands[0]], slot),
                                     column_value(&columns[operands[1]], slot), &arena));
    }
    arena_free(&arena);
    columns[at].born = columns[operands[0]].born > columns[operands[1]].born
                           ? columns[operands[0]].born
                           : columns[operands[1]].born;
    column_recut(&columns[at], window_slots(window));
    guard_make_room(fit->search->guard);
    fitter_forget(&fit->fitter, at);
    return at;
}

static bool is_operand(const struct fit *fit, uint32_t at)
{
    return fit->window->columns.items[at].is_one_value &&
           !fit->window->columns.items[at].is_set_aside &&
           (fit_may_use(fit, at) || guard_may_look_within(fit->search->guard, at));
}

/* How far two columns go together on a few points: by the correlation of their bins, or by how
 * often their values are equal. */
static double likeness(const struct fit *fit, const struct column *left, const struct column *right)
{
    double sums[5] = {0};
    double count = 0;
    double equal = 0;
    for (size_t i = 0; i < COMPARED_POINTS; i++) {
        uint32_t slot = fit->order.items[i * fit->order.count / COMPARED_POINTS];
        double x = left->cells[slot];
        double y = right->cells[slot];
        if (cell_is_number(left->cells[slot]) && cell_is_number(right->cells[slot])) {
            count++;
            sums[0] += x;
            sums[1] += y;
            sums[2] += x * x;
            sums[3] += y * y;
            sums[4] += x * y;
        } else if (left->cells[slot] >= CELL_FIRST_CATEGORY &&
                   right->cells[slot] >= CELL_FIRST_CATEGORY) {
            equal += column_value(left, slot).hash == column_value(right, slot).hash;
        }
    }
    double spread = (count * sums[2] - sums[0] * sums[0]) * (count * sums[3] - sums[1] * sums[1]);
    return equal > 1 ? 1
           : spread > 0 && count > COMPARED_POINTS / 4.0
               ? fabs(count * sums[4] - sums[0] * sums[1]) / sqrt(spread)
               : 0;
}

static double spread_of(const struct column *column)
{
    return column->cuts.at[column->cuts.count - 1 - column->cuts.count / 4] -
           column->cuts.at[column->cuts.count / 4];
}

static bool are_comparable(const struct column *left, const struct column *right)
{
    return left->cuts.count > 1 && right->cuts.count > 1 &&
           spread_of(left) < SIMILAR_SPREAD * spread_of(right) &&
           spread_of(right) < SIMILAR_SPREAD * spread_of(left);
}

/* A nearly constant factor, such as a room's temperature in kelvin, only blurs the other. */
static bool is_a_factor(const struct column *column)
{
    const struct cuts *cuts = &column->cuts;
    return cuts->count > 1 &&
           cuts->at[cuts->count - 1] - cuts->at[0] > LEAST_VARIATION * fabs(cuts->at[0]);
}

static bool can_be_worked_out(enum measure_kind kind, const struct column *left,
                              const struct column *right)
{
    return kind == MEASURE_DIFFERENCE ? are_comparable(left, right)
                                      : is_a_factor(left) && is_a_factor(right);
}

/* 0 if the measure makes no sense for these fields. */
static double try_kind(struct combiner *combiner, enum measure_kind kind, const struct column *left,
                       const struct column *right, double inflation)
{
    bool names = left->dictionary.entries.count > 2 && right->dictionary.entries.count > 2;
    if (kind == MEASURE_PAIR) {
        return names ? try_pair(combiner->fit, left, right) : 0;
    }
    if (kind == MEASURE_SAME) {
        return names ||
                       (are_comparable(left, right) && likeness(combiner->fit, left, right) > ALIKE)
                   ? try_same(combiner, left, right, inflation)
                   : 0;
    }
    return can_be_worked_out(kind, left, right)
               ? try_arithmetic(combiner, kind, left, right, inflation)
               : 0;
}

void combine_admit(struct fit *fit, uint32_t column, bool is_cleared)
{
    if (is_cleared && feature_is_compound(fit->window->columns.items[column].feature)) {
        guard_clear(fit->search->guard, column);
    }
    fit_list_usable(fit);
}

/* Two fields that are not both cleared are tried only if they look alike. */
static bool may_pair(const struct fit *fit, uint32_t first, uint32_t second)
{
    return is_operand(fit, first) && is_operand(fit, second) &&
           ((fit_may_use(fit, first) && fit_may_use(fit, second)) ||
            likeness(fit, &fit->window->columns.items[first], &fit->window->columns.items[second]) >
                ALIKE);
}

bool combine_suits(struct fit *fit, enum measure_kind kind, uint32_t first, uint32_t second)
{
    const struct column *columns = fit->window->columns.items;
    return first != second && can_be_worked_out(kind, &columns[first], &columns[second]) &&
           may_pair(fit, first, second) && fit_allows(fit, &(struct body){2, {first, second}});
}

uint32_t combine_column(struct fit *fit, enum measure_kind kind, uint32_t first, uint32_t second)
{
    struct guard *guard = fit->search->guard;
    uint32_t operands[] = {first < second ? first : second, first < second ? second : first};
    uint32_t at = make_column(fit, kind, operands);
    if (at != NO_COLUMN && !(fit_may_use(fit, first) && fit_may_use(fit, second)) &&
        !guard_look_at_pair(guard, at, operands, fit_evidence(fit),
                            MEASURE_KINDS * (double)fit->window->features.count)) {
        window_retire(fit->window, at);
        return NO_COLUMN;
    }
    if (at != NO_COLUMN) {
        combine_admit(fit, at, guard_has_cleared(guard, first) && guard_has_cleared(guard, second));
    }
    return at;
}

static void try_fields(struct combiner *combiner, uint32_t first, uint32_t second)
{
    struct fit *fit = combiner->fit;
    uint32_t operands[] = {first < second ? first : second, first < second ? second : first};
    const struct column *left = &fit->window->columns.items[operands[0]];
    const struct column *right = &fit->window->columns.items[operands[1]];
    if (first == second || !is_operand(fit, first) || !is_operand(fit, second) ||
        !fit_allows(fit, &(struct body){2, {first, second}})) {
        return;
    }
    bool usable = fit_may_use(fit, first) && fit_may_use(fit, second);
    double inflation = sampling_inflation(combiner) * fmin(fitter_inflation(&fit->fitter, first),
                                                           fitter_inflation(&fit->fitter, second));
    enum measure_kind best = MEASURE_NONE;
    double most = fmax(0, fmax(combiner_promise(combiner, left, inflation),
                               combiner_promise(combiner, right, inflation))) *
                      LEAD_FACTOR +
                  LEAD * inflation + fit_literal_price(fit);
    for (enum measure_kind kind = MEASURE_DIFFERENCE; kind <= MEASURE_PAIR; kind++) {
        double promise =
            usable || kind != MEASURE_PAIR ? try_kind(combiner, kind, left, right, inflation) : 0;
        best = promise > most ? kind : best;
        most = fmax(most, promise);
    }
    if (best != MEASURE_NONE) {
        combine_column(fit, best, first, second);
    }
}

void combine_within(struct fit *fit, const struct body *body)
{
    if (fit->order.count < FEWEST_ROWS || fit->search->settings->max_body < 2) {
        return;
    }
    struct combiner combiner = combiner_open(fit, 0);
    for (size_t i = 0; i < body->count; i++) {
        for (size_t j = 0; j < i; j++) {
            try_fields(&combiner, body->columns[i], body->columns[j]);
        }
    }
    for (size_t turn = 0;
         body->count > 0 && turn < PAIRS_WITHIN && turn < body->count * fit->usable.count; turn++) {
        uint64_t pick = random_next(fit->search->random);
        uint32_t other = fit->usable.items[(pick >> 32) % fit->usable.count];
        if (!body_has(body, other)) {
            try_fields(&combiner, body->columns[pick % body->count], other);
        }
    }
    combiner_close(&combiner);
}

static size_t codes_of(const struct fit *fit, uint32_t column)
{
    return fit->window->columns.items[column].dictionary.entries.count;
}

/* Fields of many codes are the likeliest to mean more as a pair, and are cheap to try. */
static void refine_codes(struct combiner *combiner)
{
    struct fit *fit = combiner->fit;
    VEC(uint32_t) coded = {0};
    for (size_t i = 0; i < fit->usable.count; i++) {
        uint32_t column = fit->usable.items[i];
        if (is_operand(fit, column) && codes_of(fit, column) > MANY_CODES) {
            VEC_PUSH(&coded, column);
        }
    }
    uint32_t best[2] = {0};
    double most = 0;
    for (size_t turn = 0; turn < CODED_PAIRS && turn < coded.count * coded.count; turn++) {
        size_t pair = (turn + fit->search->fits * CODED_PAIRS / 2) % (coded.count * coded.count);
        uint32_t first = coded.items[pair / coded.count];
        uint32_t second = coded.items[pair % coded.count];
        double promise = first < second ? try_pair(fit, &fit->window->columns.items[first],
                                                   &fit->window->columns.items[second])
                                        : 0;
        if (promise > most) {
            best[0] = first;
            best[1] = second;
            most = promise;
        }
    }
    free(coded.items);
    if (most > 0) {
        try_fields(combiner, best[0], best[1]);
    }
}

/* Taking turns would not get through a wide table's pairs. */
static void try_the_screened(struct combiner *combiner)
{
    struct pair_leads leads = screen_fields(combiner->fit, SCREEN_MEASURES);
    for (size_t i = 0; i < leads.count; i++) {
        try_fields(combiner, leads.items[i].first, leads.items[i].second);
    }
}

void combine_in_turn(struct fit *fit)
{
    size_t columns = fit->window->columns.count;
    if (fit->order.count < FEWEST_ROWS || fit->search->settings->max_body < 2) {
        return;
    }
    struct combiner combiner = combiner_open(fit, 0);
    refine_codes(&combiner);
    try_the_screened(&combiner);
    size_t tried = 0;
    for (size_t compared = 0;
         compared < columns * columns && compared < 20000 && tried < PAIRS_IN_TURN; compared++) {
        uint64_t turn = fit->search->paired++ % (columns * columns);
        uint32_t first = (uint32_t)(turn % columns);
        uint32_t second = (uint32_t)((first + turn / columns) % columns);
        if (first < second && may_pair(fit, first, second)) {
            try_fields(&combiner, first, second);
            tried++;
        }
    }
    combiner_close(&combiner);
}

void combine_retire(struct fit *fit)
{
    struct window *window = fit->window;
    size_t idle = 0;
    for (size_t i = 0; i < window->columns.count; i++) {
        uint32_t at = (uint32_t)((i + fit->search->fits) % window->columns.count);
        const struct column *column = &window->columns.items[at];
        if (column->feature != NULL &&
            (column->feature->measure.field_count > 0 || feature_is_compound(column->feature)) &&
            !column->from_expert && !model_uses(fit->model, at) &&
            (++idle > MOST_IDLE || column->feature->measure.kind == MEASURE_PAIR)) {
            window_retire(window, at);
            guard_retire(fit->search->guard, at);
        }
    }
}
