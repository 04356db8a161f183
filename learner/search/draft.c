#include "learner/search/draft.h"

#include <stdlib.h>

#include "learner/fit/smooth.h"

enum { LEAVES = 12, BINARY_LEAVES = MOST_LEAVES, PATIENCE = 2 };

/* How far inherited effects are trusted: about as much as twenty balanced examples. */
static const double INHERITED_VARIANCE = 0.2;
/* The nats that such a clause is credited with, which fade as the window fills. */
static const double FIRST_TRUST = 30;
static const double TRUSTED_ROWS = 2000;

/* Nats in favour of a smooth table whose column the clause had already. */
static const double STAYING_CREDIT = 0.5;

/* Damps the revision of a learned table's effects. */
static const double STEP_PRECISION = 3;

struct growth growth_on(struct fit *fit, const uint32_t *columns, size_t count)
{
    const struct learner_settings *settings = fit->search->settings;
    return (struct growth){columns,
                           count,
                           .max_body = body_limit(settings, fit->window),
                           .max_leaves =
                               settings_clause_limit(settings) == 1 ? BINARY_LEAVES : LEAVES,
                           .literal_price = fit_literal_price(fit),
                           .root_stiffness = 0.5,
                           .patience = count > 1 ? PATIENCE : 0,
                           .allows = fit->search->domain->count > 0 ? fit_allows : NULL,
                           .context = fit};
}

void draft_choose(struct draft *best, struct draft other)
{
    bool wins = draft_merit(&other) > draft_merit(best);
    clause_free(wins ? &best->clause : &other.clause);
    *best = wins ? other : *best;
}

struct draft draft_grow(struct fit *fit, const struct growth *growth, struct tree *tree)
{
    tree_grow(tree, &fit->fitter, growth, fit->points.items, fit->points.count);
    struct draft draft = tree_draft(tree, &fit->fitter);
    if (growth->column_count == 1 && fit->search->settings->tables == TABLES_REAL &&
        fit_allows(fit, &(struct body){1, {growth->columns[0]}})) {
        struct draft smooth = smooth_draft(&fit->fitter, tree, growth->columns[0],
                                           fit->points.items, fit->points.count);
        smooth.cost +=
            body_has(&growth->paid, growth->columns[0]) ? -STAYING_CREDIT : growth->literal_price;
        draft_choose(&draft, smooth);
    }
    return draft;
}

double clause_cost(const struct fit *fit, const struct clause *clause)
{
    double rows = (double)clause->rows.count;
    double trust = exp(-(double)fit->order.count / TRUSTED_ROWS);
    return clause->inherited
               ? (1 - trust) * rows * (fit->fitter.row_price + 1) - FIRST_TRUST * trust
               : fmax(clause->price, fit->fitter.caution * (rows - 1)) +
                     fit->fitter.row_price * rows;
}

struct draft draft_again(struct fit *fit, size_t at)
{
    const struct clause *old = &fit->model->clauses.items[at];
    const uint32_t *rows = fit->rows.items[at];
    size_t count = old->rows.count;
    struct draft draft = {.clause = {old->body, .inherited = old->inherited}};
    for (size_t row = 0; row < count; row++) {
        clause_add_row(&draft.clause, &old->table.patterns[row * old->body.count], 0);
        draft.clause.rows.items[row] = old->rows.items[row];
        draft.clause.rows.items[row].guess =
            old->inherited ? old->rows.items[row].guess : old->rows.items[row].effect;
    }
    struct clause_row *revised = draft.clause.rows.items;
    double precision = old->inherited ? 1 / INHERITED_VARIANCE : STEP_PRECISION;
    struct point *points = mem_copy(fit->points.items, fit->points.count, sizeof *points);
    points_settle(points, fit->points.count, 0, 0.5);
    draft.gain = points_loss(points, fit->points.count);
    float *factors = mem_alloc(count + 1, sizeof *factors);
    struct tally *tallies = mem_alloc(count + 1, sizeof *tallies);
    /* A table of one column has just been fitted, and fitting it again would undo its shrinkage. */
    int steps = old->inherited || old->body.count > 1 ? 3 : 0;
    for (int pass = 0, more = true; more; pass++) {
        for (size_t row = 0; row <= count; row++) {
            factors[row] =
                row < count && !isnan(revised[row].effect) ? odds_factor(revised[row].effect) : 1;
            tallies[row] = (struct tally){0};
        }
        for (size_t i = 0; i < fit->points.count; i++) {
            points[i].odds = fit->points.items[i].odds * factors[rows[i]];
        }
        points_scale(points, fit->points.count, 1);
        for (size_t i = 0; i < fit->points.count; i++) {
            tally_add(&tallies[rows[i]], (struct tally){points[i].gradient, points[i].curvature});
        }
        more = false;
        for (size_t row = 0; pass < steps && row < count; row++) {
            tallies[row].gradient -= (revised[row].effect - revised[row].guess) * precision;
            double step = tally_shift(tallies[row], precision);
            more = more || step * tallies[row].gradient > 1;
            revised[row].effect += step;
        }
    }
    free(factors);
    free(tallies);
    draft.gain -= points_loss(points, fit->points.count);
    free(points);
    draft.cost = clause_cost(fit, old);
    return draft;
}
