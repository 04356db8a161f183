#include "learner/fit/smooth.h"

#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "blp/combine.h"
#include <float.h>

enum { BINS = CUTS_MAX + 1, MOST_STEPS = 12, MOST_BANDS = 8, MOST_LISTED = 6 };

/* The prior variances that are tried: of the walk for each unit of normal score, and of a category.
 */
static const double WALKS[] = {1e-4, 0.02, 0.1, 0.5, 2.5, 12};
static const double SCATTERS[] = {0.01, 0.03, 0.08, 0.2, 0.5, 1.2, 3, 8};
static const double SLOPE_VARIANCE = 0.6;

/* Nats that a row must save, however small the loss. */
static const double LEAST_ROW_PRICE = 0.15;

/* The share of a prior's freedom that is charged, since joining cells takes much of it away. */
static const double FREEDOM_COST = 0.45;

/* Some cells that share a row. For one cell, the gradient is as if its effect were 0. */
struct group {
    struct tally tally;
    double effect;
    size_t last; /* of the cells, in their order */
};

/* What a prior makes of the tallies. */
struct posterior {
    double evidence, fit; /* nats, with and without the price of its freedom */
};

static double fit_of(struct tally tally, double effect)
{
    return effect * (tally.gradient - tally.curvature * effect / 2);
}

/* Solves the chain's tridiagonal system in place, given its pivots. */
static void solve_chain(const double *pivots, const double *links, size_t count, double *values)
{
    for (size_t i = 1; i < count; i++) {
        values[i] += links[i - 1] * values[i - 1] / pivots[i - 1];
    }
    for (size_t i = count; i-- > 0;) {
        values[i] = (values[i] + (i + 1 < count ? links[i] * values[i + 1] : 0)) / pivots[i];
    }
}

/* The walk's level is free, and the slope is eliminated by its Schur complement. */
static struct posterior fit_walk(struct group *bins, const double *scores, size_t count,
                                 double walk)
{
    double links[BINS] = {0};
    double pivots[BINS] = {0};
    double level[BINS];
    double tilt[BINS];
    struct tally total = {0, 1e-9};
    double determinant = 1;
    for (size_t i = 0; i < count; i++) {
        links[i] = i + 1 < count ? 1 / (walk * (scores[i + 1] - scores[i] + 0.01)) : 0;
        /* A pivot less its link, which keeps its digits when the links are stiff. */
        double own = bins[i].tally.curvature + 1e-9 +
                     (i > 0 ? links[i - 1] * (1 - links[i - 1] / pivots[i - 1]) : 0);
        pivots[i] = own + links[i];
        determinant *= i + 1 < count ? pivots[i] / links[i] : pivots[i];
        level[i] = bins[i].tally.gradient;
        tilt[i] = bins[i].tally.curvature * scores[i];
        tally_add(&total, bins[i].tally);
    }
    solve_chain(pivots, links, count, level);
    solve_chain(pivots, links, count, tilt);
    struct tally slope = {0, 1 / SLOPE_VARIANCE};
    for (size_t i = 0; i < count; i++) {
        slope.gradient += scores[i] * (bins[i].tally.gradient - bins[i].tally.curvature * level[i]);
        slope.curvature += scores[i] * bins[i].tally.curvature * (scores[i] - tilt[i]);
    }
    struct posterior posterior = {
        -log(determinant / total.curvature * slope.curvature * SLOPE_VARIANCE) / 2, 0};
    for (size_t i = 0; i < count; i++) {
        bins[i].effect = level[i] + slope.gradient / slope.curvature * (scores[i] - tilt[i]);
        posterior.evidence += bins[i].effect * bins[i].tally.gradient / 2;
        posterior.fit += fit_of(bins[i].tally, bins[i].effect);
    }
    return posterior;
}

/* Logits of the shares of curvature below each bin stand in for normal scores. */
static struct posterior fit_numbers(struct group *bins, const double *weights, size_t count)
{
    double scores[BINS];
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += weights[i];
    }
    double below = 0;
    for (size_t i = 0; i < count; i++) {
        double logit = blp_logit((below + weights[i] / 2 + 1e-4 * total) / (total * 1.0002));
        scores[i] = copysign(sqrt(2 * fabs(logit) + 2.56) - 1.6, logit);
        below += weights[i];
    }
    size_t best = 0;
    double most = -INFINITY;
    for (size_t i = 0; count > 0 && i < COUNT_OF(WALKS); i++) {
        double evidence = fit_walk(bins, scores, count, WALKS[i]).evidence - 0.3 * (double)i;
        best = evidence > most ? i : best;
        most = fmax(most, evidence);
    }
    return count > 0 ? (struct posterior){most, fit_walk(bins, scores, count, WALKS[best]).fit}
                     : (struct posterior){0};
}

static struct posterior fit_scatter(struct group *cells, size_t count, double variance)
{
    struct posterior posterior = {0};
    double determinant = 1;
    for (size_t i = 0; i < count; i++) {
        double widening = 1 + variance * cells[i].tally.curvature;
        cells[i].effect = variance * cells[i].tally.gradient / widening;
        posterior.evidence += cells[i].effect * cells[i].tally.gradient / 2;
        posterior.fit += fit_of(cells[i].tally, cells[i].effect);
        determinant *= widening;
        if (determinant > 1e200 || i + 1 == count) {
            posterior.evidence -= log(determinant) / 2;
            determinant = 1;
        }
    }
    return posterior;
}

/* One step of Newton's overrates the rare categories that met a surprise, so the variance is not
 * raised once the evidence has begun to fall. */
static struct posterior fit_others(struct group *cells, size_t count)
{
    size_t best = 0;
    double most = fit_scatter(cells, count, SCATTERS[0]).evidence;
    for (size_t i = 1; i < COUNT_OF(SCATTERS) && best + 1 == i; i++) {
        double evidence = fit_scatter(cells, count, SCATTERS[i]).evidence;
        best = evidence > most ? i : best;
        most = fmax(most, evidence);
    }
    return fit_scatter(cells, count, SCATTERS[best]);
}

/* The cells that occur, numbers first. */
struct smoother {
    struct group *groups;
    uint16_t *cells;
    size_t bins, count;
    double occam; /* nats by which the evidence is below the fit */
    double evidence;
};

static struct smoother smooth(const histogram *tallies, const double *weights, double inflation)
{
    struct smoother smoother = {mem_alloc(tallies->count, sizeof(struct group)),
                                .cells = mem_alloc(tallies->count, sizeof(uint16_t))};
    double bin_weights[BINS];
    for (uint32_t i = 1; i <= tallies->count; i++) {
        uint32_t cell = i % (uint32_t)tallies->count;
        struct tally tally = tallies->items[cell];
        if (tally.curvature > 0) {
            if (cell_is_number(cell)) {
                bin_weights[smoother.bins++] = weights != NULL ? weights[cell] : tally.curvature;
            }
            smoother.groups[smoother.count].tally =
                (struct tally){tally.gradient / inflation, tally.curvature / inflation};
            smoother.cells[smoother.count++] = (uint16_t)cell;
        }
    }
    struct posterior numbers = fit_numbers(smoother.groups, bin_weights, smoother.bins);
    struct posterior others =
        fit_others(smoother.groups + smoother.bins, smoother.count - smoother.bins);
    smoother.evidence = inflation * (numbers.evidence + others.evidence);
    smoother.occam = inflation * (numbers.fit + others.fit) - smoother.evidence;
    return smoother;
}

double smooth_promise(const histogram *cells, double inflation)
{
    struct smoother smoother = smooth(cells, NULL, inflation);
    free(smoother.groups);
    free(smoother.cells);
    return smoother.evidence;
}

static void join(struct group *group, const struct group *next)
{
    double curvature = group->tally.curvature + next->tally.curvature;
    group->effect =
        (group->effect * group->tally.curvature + next->effect * next->tally.curvature) / curvature;
    group->tally.curvature = curvature;
    group->last = next->last;
}

/* Joins neighbours, as Ward does, while that loses less than `price` or there are too many. Returns
 * how many are left. */
static size_t join_alike(struct group *groups, size_t count, double price, size_t most)
{
    while (count > 1) {
        size_t best = 0;
        double least = INFINITY;
        for (size_t i = 0; i + 1 < count; i++) {
            double distance = groups[i].effect - groups[i + 1].effect;
            double loss = distance * distance /
                          (2 / groups[i].tally.curvature + 2 / groups[i + 1].tally.curvature);
            best = loss < least ? i : best;
            least = loss < least ? loss : least;
        }
        if (least > price && count <= most) {
            break;
        }
        join(&groups[best], &groups[best + 1]);
        memmove(&groups[best + 1], &groups[best + 2], (--count - best - 1) * sizeof *groups);
    }
    return count;
}

static void add_steps(struct draft *draft, struct smoother *smoother, const struct cuts *cuts,
                      double price, float *factors)
{
    struct group *steps = smoother->groups;
    for (size_t i = 0; i < smoother->bins; i++) {
        steps[i].last = i;
    }
    size_t count = join_alike(steps, smoother->bins, price, MOST_STEPS);
    struct blp_pattern pattern = {BLP_MATCH_RANGE, .range = {-INFINITY, -INFINITY, false, true}};
    for (size_t i = 0, bin = 0; i < count; i++) {
        pattern.range.low = pattern.range.high;
        pattern.range.high =
            i + 1 < count ? cuts->at[smoother->cells[steps[i].last] - CELL_FIRST_BIN] : INFINITY;
        /* The language has no pattern for any number. */
        pattern.range.low = count == 1 ? -FLT_MAX : pattern.range.low;
        clause_add_row(&draft->clause, &pattern, steps[i].effect);
        for (; bin <= steps[i].last; bin++) {
            factors[smoother->cells[bin]] = odds_factor(steps[i].effect);
        }
    }
}

/* Sorts the cells that are not numbers from the riskiest down, in groups of nearly equal effect.
 * Returns how many groups. */
static size_t rank_cells(struct smoother *smoother, struct group *bands, uint16_t *order)
{
    size_t count = smoother->count - smoother->bins;
    const struct group *own = smoother->groups + smoother->bins;
    uint64_t *keys = mem_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        keys[i] = (uint64_t)sort_key_of((float)-own[i].effect) << 32 | i;
    }
    sort_by_upper_half(keys, count);
    size_t groups = 0;
    double width =
        count > BINS
            ? (own[(uint32_t)keys[0]].effect - own[(uint32_t)keys[count - 1]].effect) / (BINS - 2)
            : 0;
    double top = INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct group cell = own[(uint32_t)keys[i]];
        cell.last = i;
        order[i] = smoother->cells[smoother->bins + (uint32_t)keys[i]];
        if (groups == 0 || (groups < BINS && cell.effect < top - width)) {
            top = cell.effect;
            bands[groups++] = cell;
        } else {
            join(&bands[groups - 1], &cell);
        }
    }
    free(keys);
    return groups;
}

/* A long band at the mean is left to a last row, which new categories get too. */
static void add_bands(struct draft *draft, struct smoother *smoother, const struct fitter *fitter,
                      double price, float *factors)
{
    const struct column *column = &fitter->window->columns.items[draft->clause.body.columns[0]];
    struct group bands[BINS];
    struct arena arena = {0};
    uint16_t *order = arena_alloc(&arena, smoother->count, sizeof *order);
    size_t count = join_alike(bands, rank_cells(smoother, bands, order), price, MOST_BANDS);
    size_t usual = 0;
    for (size_t i = 0; i < count; i++) {
        usual = fabs(bands[i].effect) < fabs(bands[usual].effect) ? i : usual;
    }
    bool left = false;
    for (size_t i = 0, first = 0; i < count; first = bands[i++].last + 1) {
        size_t size = bands[i].last + 1 - first;
        for (size_t j = first; j < first + size; j++) {
            factors[order[j]] = odds_factor(bands[i].effect);
        }
        left = left || (i == usual && size > MOST_LISTED);
        if (i != usual || !left) {
            struct blp_pattern pattern = pattern_of_cells(column, order + first, size, &arena);
            clause_add_row(&draft->clause, &pattern, bands[i].effect);
        }
    }
    if (left && draft->clause.table.rows > 0) {
        draft_add_default(draft, fitter, bands[usual].effect);
    }
    arena_free(&arena);
}

/* Each cell's tally at the tree's effects, carried back to an effect of 0 along its parabola. */
static void tally_around(const struct tree *tree, size_t at, const struct column *column,
                         struct tally *tallies, double *weights)
{
    const struct node *node = &tree->nodes.items[at];
    if (node->yes > 0) {
        tally_around(tree, node->yes, column, tallies, weights);
        tally_around(tree, node->yes + 1, column, tallies, weights);
        return;
    }
    for (const struct point *point = tree->points.items + node->first;
         point < tree->points.items + node->end; point++) {
        uint32_t cell = column->cells[point->slot];
        /* A surprise has next to no curvature, so it is lent some, or its step would overshoot. */
        double curvature =
            point->curvature + point->gradient * point->gradient / point->weight * 0.2;
        tally_add(&tallies[cell],
                  (struct tally){point->gradient + curvature * node->effect, curvature});
        weights[cell < CELL_FIRST_CATEGORY ? cell : 0] += point->weight;
    }
}

/* "Any number" and then "unknown" read better the other way round. */
static void simplify_presence(struct clause *clause)
{
    struct blp_pattern *patterns = clause->table.patterns;
    if (clause->table.rows == 2 && patterns[0].kind == BLP_MATCH_RANGE &&
        patterns[1].kind == BLP_MATCH_VALUE && patterns[1].value.kind == BLP_UNKNOWN) {
        struct clause_row known = clause->rows.items[0];
        clause->rows.items[0] = clause->rows.items[1];
        clause->rows.items[1] = known;
        patterns[0] = patterns[1];
        patterns[1] = (struct blp_pattern){.kind = BLP_MATCH_ANY};
    }
}

struct draft smooth_draft(struct fitter *fitter, const struct tree *tree, uint32_t at,
                          const struct point *points, size_t count)
{
    const struct column *column = &fitter->window->columns.items[at];
    double inflation = fitter_inflation(fitter, at);
    double weights[CELL_FIRST_CATEGORY] = {0};
    VEC_RESIZE(&fitter->cells, column_span(column));
    memset(fitter->cells.items, 0, fitter->cells.count * sizeof(struct tally));
    tally_around(tree, 0, column, fitter->cells.items, weights);
    struct smoother smoother = smooth(&fitter->cells, weights, inflation);

    struct draft draft = {.clause.body = {1, {at}}};
    float *factors = mem_alloc(column_span(column), sizeof *factors);
    double price = (fitter->row_price + LEAST_ROW_PRICE) / inflation;
    add_steps(&draft, &smoother, &column->cuts, price, factors);
    add_bands(&draft, &smoother, fitter, price, factors);
    simplify_presence(&draft.clause);

    struct point *scored = mem_copy(points, count, sizeof *points);
    float level = odds_factor(tree->level);
    for (size_t i = 0; i < count; i++) {
        scored[i].odds *= level * factors[column->cells[scored[i].slot]];
    }
    draft.gain = tree->nodes.items[0].loss - points_loss(scored, count);
    draft.cost = FREEDOM_COST * fitter->caution * smoother.occam +
                 fitter->row_price * ((double)draft.clause.table.rows - 1);
    if (draft.clause.table.rows < 2) {
        clause_free(&draft.clause);
    }
    free(scored);
    free(factors);
    free(smoother.groups);
    free(smoother.cells);
    return draft;
}
