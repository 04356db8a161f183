#include "learner/model/fork.h"

#include <math.h>

struct fork *fork_new(struct split split, double prior_variance)
{
    struct fork *fork = mem_alloc(1, sizeof *fork);
    fork->split = split;
    fork->prior_variance = prior_variance;
    return fork;
}

struct fork *fork_new_curve(uint32_t column, const struct scale *scale,
                            const struct curve_prior *prior)
{
    struct curve *curve = mem_alloc(1, sizeof *curve);
    curve->scale = *scale;
    curve->prior = *prior;
    struct fork *fork = fork_new((struct split){.column = column, .scale = &curve->scale}, 1);
    fork->curve = curve;
    for (uint32_t step = 0; step < scale->steps; step++) {
        VEC_PUSH(&fork->cells, (struct cell){.outcome = CODE_FIRST + step});
    }
    return fork;
}

static void copy_variances(struct fork *fork)
{
    for (size_t i = 0; i < fork->curve->scale.steps; i++) {
        fork->cells.items[i].weight.variance = fork->curve->covariance[i][i];
    }
}

void fork_update_curve(struct fork *fork, struct cell *cell, struct step step)
{
    size_t at = cell->outcome - CODE_FIRST;
    double *links = fork->curve->covariance[at];
    /* Drift may add to one step's variance. Taking from it could leave no valid covariance. */
    double variance = links[at] > cell->weight.variance ? links[at] : cell->weight.variance;
    links[at] = 0;
    for (size_t i = 0; i < fork->curve->scale.steps; i++) {
        fork->cells.items[i].weight.mean += links[i] * step.gradient;
    }
    cell->weight.variance = variance;
    weight_update(&cell->weight, step);
    cell->weight.variance = links[at] = variance;
    /* The step's curvature is already damped by this variance, which the curve does for itself. */
    if (curve_absorb(fork->curve, at, step.curvature / (1 - variance * step.curvature))) {
        copy_variances(fork);
    }
}

void fork_set_certainty(struct fork *fork, const struct tally *tallies)
{
    struct curve_belief belief;
    curve_solve(fork->curve, tallies, &belief);
    memcpy(fork->curve->covariance, belief.covariance, sizeof belief.covariance);
    memset(fork->curve->owed, 0, sizeof fork->curve->owed);
    copy_variances(fork);
}

void fork_free(struct fork *fork, struct window *window)
{
    if (fork == NULL) {
        return;
    }
    for (size_t i = 0; i < fork->cells.count; i++) {
        fork_free(fork->cells.items[i].fork, window);
        outcome_release(window, fork->split, fork->cells.items[i].outcome);
    }
    free(fork->cells.items);
    index_free(&fork->index);
    free(fork->curve);
    free(fork);
}

static void index_cell(struct fork *fork, size_t at)
{
    uint32_t outcome = fork->cells.items[at].outcome;
    if (fork->split.by_value) {
        /* Equal hashes mean equal outcomes. */
        index_add(&fork->index, hash_small(outcome), at);
    } else if (outcome < COUNT_OF(fork->sides)) {
        fork->sides[outcome] = (uint8_t)(at + 1);
    }
}

static void index_afresh(struct fork *fork)
{
    index_free(&fork->index);
    memset(fork->sides, 0, sizeof fork->sides);
    for (size_t at = 0; at < fork->cells.count; at++) {
        index_cell(fork, at);
    }
}

struct cell *fork_reach(struct fork *fork, uint32_t outcome, struct window *window)
{
    struct cell *cell = fork_find(fork, outcome);
    if (cell != NULL || outcome == CODE_OTHER) {
        return cell;
    }
    outcome_hold(window, fork->split, outcome);
    VEC_PUSH(&fork->cells,
             (struct cell){.outcome = outcome, .weight.variance = fork->prior_variance});
    index_cell(fork, fork->cells.count - 1);
    return &fork->cells.items[fork->cells.count - 1];
}

void fork_graft(struct fork *fork, struct cell *cell, struct fork *below, struct window *window)
{
    fork_free(fork_detach(fork, cell), window);
    fork->branches += below != NULL;
    cell->fork = below;
}

struct fork *fork_detach(struct fork *fork, struct cell *cell)
{
    struct fork *below = cell->fork;
    fork->branches -= below != NULL;
    cell->fork = NULL;
    return below;
}

double fork_sum(const struct fork *fork, const struct window *window, uint32_t slot)
{
    double sum = 0;
    while (fork != NULL) {
        const struct cell *cell = fork_find(fork, split_slot(window, fork->split, slot));
        sum += cell != NULL ? cell->weight.mean : 0;
        fork = cell != NULL ? cell->fork : NULL;
    }
    return sum;
}

void fork_sum_all(const struct fork *fork, const struct window *window, float *sums)
{
    struct splitter splitter = splitter_for(window, fork->split);
    for (uint32_t slot = 0, size = (uint32_t)window_size(window); slot < size; slot++) {
        const struct cell *cell = fork_find(fork, splitter_outcome(&splitter, slot));
        sums[slot] = cell == NULL         ? 0
                     : cell->fork == NULL ? (float)cell->weight.mean
                                          : (float)fork_sum(fork, window, slot);
    }
}

struct sample_row *fork_deal(const struct fork *fork, const struct window *window,
                             const sample *rows, size_t *ends)
{
    size_t cells = fork->cells.count;
    size_t outcomes = split_span(window, fork->split);
    /* Counted from the end, so that an outcome without a cell goes last. */
    uint32_t *from_end = mem_alloc(outcomes + rows->count, sizeof *from_end);
    uint32_t *piles = from_end + outcomes;
    for (size_t i = 0; i < cells; i++) {
        from_end[fork->cells.items[i].outcome] = (uint32_t)(cells - i);
    }
    struct splitter splitter = splitter_for(window, fork->split);
    for (size_t i = 0; i < rows->count; i++) {
        piles[i] = (uint32_t)cells - from_end[splitter_outcome(&splitter, rows->items[i].slot)];
        ends[piles[i]]++;
    }
    for (size_t i = 0, start = 0; i <= cells; i++) {
        start += ends[i];
        ends[i] = start - ends[i];
    }
    struct sample_row *dealt = mem_alloc_unzeroed(rows->count * sizeof *dealt);
    for (size_t i = 0; i < rows->count; i++) {
        dealt[ends[piles[i]]++] = rows->items[i];
    }
    free(from_end);
    return dealt;
}

/* How much the cell adds to the fit, with a floor so that a frequent value outlasts a rare one. */
static double importance(const struct cell *cell)
{
    double mean = cell->weight.mean;
    return cell->fork != NULL ? INFINITY : cell->mass * (0.1 + mean * mean);
}

static int compare_importance(const void *left, const void *right)
{
    const struct cell *first = left;
    const struct cell *second = right;
    if (importance(first) != importance(second)) {
        return importance(first) > importance(second) ? -1 : 1;
    }
    return first->outcome < second->outcome ? -1 : 1;
}

void fork_trim(struct fork *fork, size_t most, struct window *window)
{
    if (fork->cells.count <= most) {
        return;
    }
    /* Cutting well below the limit spreads the cost of sorting over many new values. */
    VEC_SORT(&fork->cells, compare_importance);
    while (fork->cells.count > most - most / 4 &&
           fork->cells.items[fork->cells.count - 1].fork == NULL) {
        outcome_release(window, fork->split, fork->cells.items[--fork->cells.count].outcome);
    }
    index_afresh(fork);
}

void fork_drop_cell(struct fork *fork, size_t at, struct window *window)
{
    fork_graft(fork, &fork->cells.items[at], NULL, window);
    outcome_release(window, fork->split, fork->cells.items[at].outcome);
    VEC_REMOVE(&fork->cells, at);
    index_afresh(fork);
}

size_t fork_count(const struct fork *fork)
{
    size_t count = 1;
    for (size_t i = 0; fork->branches > 0 && i < fork->cells.count; i++) {
        count += fork->cells.items[i].fork != NULL ? fork_count(fork->cells.items[i].fork) : 0;
    }
    return count;
}

void attention_archive(struct archive *archive, struct attention *attention)
{
    archive_double(archive, &attention->unsearched);
    archive_u64(archive, &attention->searched_at);
}

static void archive_cells(struct archive *archive, struct fork *fork, struct window *window,
                          size_t depth)
{
    bool loading = archive_loading(archive);
    size_t count = archive_count(archive, fork->cells.count);
    struct cell *cells = VEC_RESERVE(&fork->cells, count);
    for (size_t at = 0; at < count; at++) {
        struct cell *cell = &cells[at];
        if (loading) {
            *cell = (struct cell){0};
        }
        if (!outcome_archive(archive, &cell->outcome, fork->split, window)) {
            return;
        }
        if (loading) {
            index_cell(fork, fork->cells.count++);
        }
        weight_archive(archive, &cell->weight);
        archive_within(archive, &cell->mass, 0, 1e30);
        attention_archive(archive, &cell->attention);
        if (archive_small(archive, cell->fork != NULL, 1)) {
            fork_archive(archive, &cell->fork, window, depth + 1);
            fork->branches += loading;
        }
    }
}

static void archive_curve(struct archive *archive, struct fork *fork)
{
    if (archive_loading(archive)) {
        fork->curve = mem_alloc(1, sizeof *fork->curve);
        fork->split.scale = &fork->curve->scale;
    }
    curve_archive(archive, fork->curve);
}

static bool has_every_step(const struct fork *fork)
{
    bool whole = !fork->split.by_value && fork->branches == 0 &&
                 fork->cells.count >= fork->curve->scale.steps;
    for (size_t i = 0; whole && i < fork->cells.count; i++) {
        whole = fork->cells.items[i].outcome ==
                (i < fork->curve->scale.steps ? CODE_FIRST + i : CODE_UNKNOWN);
    }
    return whole;
}

void fork_archive(struct archive *archive, struct fork **fork, struct window *window, size_t depth)
{
    if (archive_loading(archive)) {
        *fork = fork_new((struct split){0}, 0);
    }
    if (*fork == NULL || !archive_require(archive, depth < CONTEXT_MAX_DEPTH) ||
        !split_archive(archive, &(*fork)->split, window)) {
        return;
    }
    archive_within(archive, &(*fork)->prior_variance, 1 / WILDEST_WEIGHT, WILDEST_WEIGHT);
    archive_within(archive, &(*fork)->centre, -WILDEST_WEIGHT, WILDEST_WEIGHT);
    archive_double(archive, &(*fork)->worth);
    if (archive_small(archive, (*fork)->curve != NULL, depth == 0)) {
        archive_curve(archive, *fork);
    }
    archive_cells(archive, *fork, window, depth);
    archive_require(archive, (*fork)->curve == NULL || has_every_step(*fork));
}

uint64_t fork_forget(struct fork *fork, const struct erasure *erasure, struct window *window)
{
    uint64_t dropped = 0;
    for (size_t i = fork->cells.count; i-- > 0;) {
        struct cell *cell = &fork->cells.items[i];
        if (fork->split.by_value &&
            column_names(&window->columns.items[fork->split.column], cell->outcome, erasure)) {
            fork_drop_cell(fork, i, window);
            dropped++;
        } else if (cell->fork != NULL) {
            dropped += fork_forget(cell->fork, erasure, window);
        }
    }
    return dropped;
}
