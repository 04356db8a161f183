#include "learner/search/scout.h"

#include <stdlib.h>

#include "learner/fit/smooth.h"
#include "learner/search/screen.h"

enum { MOST_TRIED = 8 };

/* Nats by which a field must promise to help within a part before the guard is asked. Many parts
 * are tried. */
static const double PROMISE_WITHIN = 6;
/* Visits to one value of one point that the splitting of columns in half may take in each fit. */
static const double HALVING_WORK = 60000;
enum { SCOUTED_VALUES = 1500000 };

/* Until then every field gets its looks, wanted or not: they are cheap. */
enum { EAGER_ROWS = 600 };
static const double WORTH_A_LOOK = 2;
static const double LEAD_OVER_PARTS = 3;

/* In one fit: the looks that are always allowed, and the rows that all of them may take beyond
 * that. */
enum { FEWEST_LOOKS = 8, LOOKED_AT_ROWS = 100000 };

static bool is_candidate(const struct fit *fit, uint32_t at)
{
    const struct column *column = &fit->window->columns.items[at];
    return feature_is_ordinary(column->feature) && !column->is_set_aside && !column->abandoned &&
           domain_allows(fit->search->domain, &(struct model){0}, fit->window,
                         &(struct body){1, {at}});
}

static double split_promise(struct fit *fit, uint32_t column, double inflation)
{
    struct split split =
        split_find(&fit->fitter.cells, &fit->window->columns.items[column], column, inflation);
    return split.kind == SPLIT_NONE ? -INFINITY : split.gain - fit->fitter.caution * split.cost;
}

/* Roughly the nats that one split would save. The inflation is measured only if it could matter. */
static double promise_of(struct fit *fit, uint32_t column, const struct point *points, size_t count,
                         bool alone, double least)
{
    histogram_fill(&fit->fitter.cells, &fit->window->columns.items[column], points, count);
    double promise = split_promise(fit, column, 1);
    bool smooth = alone && (promise > least - 3 ||
                            fit->fitter.cells.count > CELL_FIRST_CATEGORY + MOST_IN_REST);
    promise = smooth ? fmax(promise, smooth_promise(&fit->fitter.cells, 1)) : promise;
    double inflation = promise > least ? fitter_inflation(&fit->fitter, column) : 1;
    if (inflation > 1) {
        promise = fmax(split_promise(fit, column, inflation),
                       smooth ? smooth_promise(&fit->fitter.cells, inflation) : -INFINITY);
    }
    return promise;
}

/* The column that counts the events in the same window, or NO_COLUMN. */
static uint32_t find_count(const struct window *window, const struct statistic *statistic)
{
    uint64_t key = statistic_key(
        &(struct statistic){STAT_COUNT, statistic->role, .window_s = statistic->window_s});
    for (uint32_t at = 0; statistic->window_s > 0 && at < window->columns.count; at++) {
        if (window->columns.items[at].feature != NULL &&
            window->columns.items[at].feature->measure.key == key) {
            return at;
        }
    }
    return NO_COLUMN;
}

/* A statistic of a field has the field's present value in it, and the count of events, and so would
 * win their bets. It is put to the guard only where it promises clearly more than either. */
static bool outdoes_its_parts(struct fit *fit, uint32_t column, double promise,
                              const struct point *points, size_t count)
{
    const struct named_statistic *statistic =
        &fit->window->columns.items[column].feature->measure.statistic;
    if (statistic->field == NULL) {
        return true;
    }
    const uint32_t parts[] = {window_find_field(fit->window, statistic->field),
                              find_count(fit->window, &statistic->is)};
    bool outdoes = true;
    for (size_t i = 0; outdoes && i < COUNT_OF(parts); i++) {
        outdoes =
            parts[i] == NO_COLUMN || !is_candidate(fit, parts[i]) ||
            promise > LEAD_OVER_PARTS + 1.1 * promise_of(fit, parts[i], points, count, true, 0);
    }
    return outdoes;
}

/* For a column that the guard has not cleared. */
static double promise_for_guard(struct fit *fit, uint32_t column, const struct point *points,
                                size_t count, bool alone, double least)
{
    double promise = promise_of(fit, column, points, count, alone, least);
    return promise <= least || outdoes_its_parts(fit, column, promise, points, count) ? promise
                                                                                      : -INFINITY;
}

static void look_within(struct fit *fit, uint32_t column, const struct tree *tree, size_t node,
                        double parts)
{
    fit->looks_within++;
    struct evidence evidence = fit_evidence(fit);
    bool cleared = guard_look(fit->search->guard, column, evidence);
    bool *part = mem_alloc(WINDOW_SLOTS, sizeof *part);
    for (uint32_t slot = 0; !cleared && slot < window_size(fit->window); slot++) {
        part[slot] = tree_reaches(tree, node, fit->window, slot);
    }
    evidence.part = part;
    if (cleared || guard_look_within(fit->search->guard, column, evidence, parts)) {
        fit_list_usable(fit);
    }
    free(part);
}

/* Statistics of time are many, so in a large window each fit scouts only some of them. */
static bool has_its_turn(const struct fit *fit, uint32_t column)
{
    uint64_t turns = 1 + fit->window->statistics * fit->points.count / SCOUTED_VALUES;
    return turns == 1 || !feature_is_statistic(fit->window->columns.items[column].feature) ||
           hash_mix(fit->search->fits << 32 | column) % turns == 0;
}

static bool awaits_the_guard(const struct fit *fit, uint32_t column)
{
    return (fit->looks_within < FEWEST_LOOKS / 2 ||
            fit->looks_within * window_size(fit->window) < LOOKED_AT_ROWS) &&
           is_candidate(fit, column) && !fit_may_use(fit, column) && has_its_turn(fit, column) &&
           guard_may_look_within(fit->search->guard, column) &&
           (fit->window->columns.items[column].feature->text.probe == NULL ||
            fit->window->columns.items[column].is_one_value);
}

void scout_leaves(struct fit *fit, const struct tree *tree, size_t most_points)
{
    for (size_t at = 1; at < tree->nodes.count; at++) {
        const struct node *node = &tree->nodes.items[at];
        for (uint32_t column = 0;
             node->yes == 0 && node->end - node->first <= most_points &&
             node->loss > 2 * PROMISE_WITHIN && column < fit->window->columns.count;
             column++) {
            if (awaits_the_guard(fit, column) &&
                promise_for_guard(fit, column, tree->points.items + node->first,
                                  node->end - node->first, false,
                                  PROMISE_WITHIN) > PROMISE_WITHIN) {
                look_within(fit, column, tree, at,
                            2 * (double)tree->nodes.count * (double)fit->model->clauses.count);
            }
        }
    }
}

/* Neither of two fields need help alone. So one is split in half, and the others are searched
 * within each half. */
static void scout_halves(struct fit *fit, uint32_t halved, struct tree *tree)
{
    histogram_fill(&fit->fitter.cells, &fit->window->columns.items[halved], fit->points.items,
                   fit->points.count);
    struct split half = split_in_half(&fit->fitter.cells, fit->window, halved);
    if (half.kind == SPLIT_NONE) {
        return;
    }
    struct growth growth = growth_on(fit, NULL, 0);
    growth.seed = &half;
    tree_grow(tree, &fit->fitter, &growth, fit->points.items, fit->points.count);
    double most = 0;
    for (uint32_t column = 0; column < fit->window->columns.count; column++) {
        double sum = 0;
        for (size_t at = 1; column != halved && at <= 2 &&
                            (awaits_the_guard(fit, column) ||
                             (fit_may_use(fit, column) && fit_may_use(fit, halved)));
             at++) {
            const struct node *node = &tree->nodes.items[at];
            double promise = promise_of(fit, column, tree->points.items + node->first,
                                        node->end - node->first, false, 1);
            if (promise > PROMISE_WITHIN && awaits_the_guard(fit, column) &&
                outdoes_its_parts(fit, column, promise, tree->points.items + node->first,
                                  node->end - node->first)) {
                look_within(fit, column, tree, at, 4 * (double)fit->window->columns.count);
            }
            sum += fmax(0, promise);
        }
        most = fit_may_use(fit, column) ? fmax(most, sum) : most;
    }
    if (fit_may_use(fit, halved) && most > 2 * growth.literal_price &&
        fit_allows(fit, &(struct body){1, {halved}})) {
        growth = growth_on(fit, fit->usable.items, fit->usable.count);
        growth.seed = &half;
        offer_clause(fit, &growth);
    }
}

void scout_since(struct fit *fit, uint64_t since)
{
    size_t first = fit->points.count;
    while (first > 0 && fit->window->rows[fit->points.items[first - 1].slot].example >= since) {
        first--;
    }
    size_t count = fit->points.count - first;
    struct point *points = mem_copy(fit->points.items + first, count, sizeof *points);
    points_settle(points, count, 0, 0.5);
    for (uint32_t column = 0; column < fit->window->columns.count; column++) {
        if (is_candidate(fit, column) && !fit_may_use(fit, column) &&
            promise_for_guard(fit, column, points, count, false, 2 * PROMISE_WITHIN) >
                2 * PROMISE_WITHIN) {
            struct evidence evidence = fit_evidence(fit);
            evidence.since = since;
            guard_look_early(fit->search->guard, column, evidence);
        }
    }
    fit_list_usable(fit);
    free(points);
}

struct prospect {
    double promise;
    uint32_t column;
};

static int compare_prospects(const void *left, const void *right)
{
    const struct prospect *first = left;
    const struct prospect *second = right;
    return first->promise != second->promise ? (first->promise > second->promise ? -1 : 1)
           : first->column < second->column  ? -1
                                             : 1;
}

/* Not looking is always safe. So where many fields are due, those go first that promise most and
 * have not lately failed by far. */
void look_at_the_due(struct fit *fit)
{
    struct guard *guard = fit->search->guard;
    VEC(struct prospect) prospects = {0};
    for (uint32_t column = 0; column < fit->window->columns.count; column++) {
        struct standing *standing = &guard->standings.items[column];
        if (!standing->is_due || !is_candidate(fit, column) || fit_may_use(fit, column)) {
            continue;
        }
        double promise = promise_for_guard(fit, column, fit->points.items, fit->points.count, true,
                                           WORTH_A_LOOK);
        double luck = (double)(hash_mix(fit->search->fits << 32 | column) >> 56) / 256;
        standing->need = promise > WORTH_A_LOOK ? standing->need : NEED_NOTHING;
        if (promise > WORTH_A_LOOK ||
            (fit->order.count < EAGER_ROWS &&
             !feature_is_statistic(fit->window->columns.items[column].feature))) {
            VEC_PUSH(&prospects,
                     (struct prospect){promise * (standing->need == NEED_NOTHING
                                                      ? 1
                                                      : luck * (0.2 + standing->progress)),
                                       column});
        }
    }
    VEC_SORT(&prospects, compare_prospects);
    for (size_t i = 0;
         i < prospects.count && (i < FEWEST_LOOKS || i * window_size(fit->window) < LOOKED_AT_ROWS);
         i++) {
        guard_look(guard, prospects.items[i].column, fit_evidence(fit));
    }
    free(prospects.items);
    fit_list_usable(fit);
}

void add_single_columns(struct fit *fit, size_t most)
{
    VEC(struct prospect) prospects = {0};
    for (size_t i = 0; i < fit->usable.count; i++) {
        uint32_t column = fit->usable.items[i];
        double promise = is_candidate(fit, column) ? promise_of(fit, column, fit->points.items,
                                                                fit->points.count, true, 0)
                                                   : -INFINITY;
        if (promise + fit->search->settings->temperature > fit_literal_price(fit) / 2) {
            VEC_PUSH(&prospects, (struct prospect){promise, column});
        }
    }
    VEC_SORT(&prospects, compare_prospects);
    for (size_t i = 0, added = 0; i < prospects.count && i < MOST_TRIED && added < most; i++) {
        struct growth growth = growth_on(fit, &prospects.items[i].column, 1);
        added += offer_clause(fit, &growth);
    }
    free(prospects.items);
}

void add_interactions(struct fit *fit)
{
    if (fit->search->settings->max_body < 2) {
        return;
    }
    struct tree tree = {0};
    size_t columns = fit->window->columns.count;
    double turns = fmin((double)columns,
                        1 + HALVING_WORK / (double)((fit->points.count + 300) * (columns + 1)));
    for (size_t turn = 0; turn < (size_t)turns; turn++) {
        uint32_t halved = (uint32_t)(fit->search->scouted++ % columns);
        if (is_candidate(fit, halved)) {
            scout_halves(fit, halved, &tree);
        }
    }
    struct pair_leads leads = screen_fields(fit, SCREEN_HALVES);
    if (leads.count > 0) {
        scout_halves(fit, leads.items->first, &tree);
        scout_halves(fit, leads.items->second, &tree);
    }
    tree_free(&tree);
    add_tree(fit);
}

void add_tree(struct fit *fit)
{
    if (fit->usable.count > 1 && fit->search->settings->max_body > 1) {
        struct growth growth = growth_on(fit, fit->usable.items, fit->usable.count);
        growth.patience += 2;
        offer_clause(fit, &growth);
    }
}

static size_t anomalies_picked_for(const struct fit *fit, const slot_list *novel, uint32_t column)
{
    uint64_t bits = novelty_subject_bits(
        statistic_name_hash(fit->window->columns.items[column].feature->text.field));
    size_t count = 0;
    for (size_t i = 0; i < novel->count; i++) {
        count += (fit->window->rows[novel->items[i]].picked_for & bits) == bits;
    }
    return count;
}

void scout_the_novel(struct fit *fit)
{
    slot_list novel = {0};
    for (size_t i = 0; i < fit->order.count; i++) {
        if (row_is_novel_anomaly(&fit->window->rows[fit->order.items[i]])) {
            VEC_PUSH(&novel, fit->order.items[i]);
        }
    }
    for (uint32_t column = 0; novel.count > 0 && column < fit->window->columns.count; column++) {
        if (is_candidate(fit, column) && !fit_may_use(fit, column) &&
            anomalies_picked_for(fit, &novel, column) >= TELLING_ANOMALIES &&
            promise_for_guard(fit, column, fit->points.items, fit->points.count, true,
                              PROMISE_WITHIN) > PROMISE_WITHIN &&
            guard_look_early(fit->search->guard, column, fit_evidence(fit))) {
            fit_list_usable(fit);
        }
    }
    free(novel.items);
}
