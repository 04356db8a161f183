#include "learner/search/fit.h"

#include "learner/settings/log_odds.h"
#include <stdlib.h>
#include <string.h>

/* Of the program's loss, what a row must save to be worth an operator's reading. */
static const double ROW_SHARE = 0.00022;
/* The share of the statistical costs that is charged. Greedy admission goes by the likelihood. */
static const double GUARDED_CAUTION = 0.85;
static const double GREEDY_CAUTION = 0.3;
/* Nats for a new literal, and for each nat that it takes to name its column. */
static const double LITERAL_COST = 1;
static const double NAMING_COST = 0.5;
static const double SOFT_PENALTY = 2;

/* One part in so many of the rows may be left out for that. */
enum { SPARED_PARTS = 8 };

static void scale_points(sample *points, const struct clause *clause, const uint32_t *rows,
                         double times)
{
    float *factors = mem_alloc(clause->rows.count + 1, sizeof *factors);
    for (size_t row = 0; row <= clause->rows.count; row++) {
        factors[row] = row == clause->rows.count || isnan(clause->rows.items[row].effect)
                           ? 1
                           : odds_factor(times * clause->rows.items[row].effect);
    }
    for (size_t i = 0; i < points->count; i++) {
        points->items[i].odds *= factors[rows[i]];
    }
    free(factors);
}

void fit_scale(struct fit *fit, size_t at, double times)
{
    scale_points(&fit->points, &fit->model->clauses.items[at], fit->rows.items[at], times);
}

void fit_scale_draft(struct fit *fit, const struct draft *draft, double times)
{
    if (draft->clause.rows.count > 0) {
        uint32_t *rows = mem_alloc(fit->points.count, sizeof *rows);
        clause_assign(&draft->clause, fit->window, &fit->points, rows);
        scale_points(&fit->points, &draft->clause, rows, times);
        free(rows);
    }
}

static void assign(struct fit *fit, size_t at)
{
    if (at == fit->rows.count) {
        VEC_PUSH(&fit->rows, mem_alloc(fit->points.count, sizeof(uint32_t)));
    }
    clause_assign(&fit->model->clauses.items[at], fit->window, &fit->points, fit->rows.items[at]);
}

/* Once every row of the first ring knows a column, those from before it would only keep alive the
 * tables of an earlier time. And a statistic begins a little after the stream, which is not worth a
 * row of its table. */
static void leave_out_the_ignorant(struct fit *fit)
{
    const struct window *window = fit->window;
    uint64_t since = 0;
    uint64_t early = fit->order.count > 0
                         ? window->rows[fit->order.items[fit->order.count / SPARED_PARTS]].example
                         : 0;
    for (uint32_t at = 0; at < window->columns.count; at++) {
        const struct column *column = &window->columns.items[at];
        bool is_known = column->born + WINDOW_ROWS <= window->seen && model_uses(fit->model, at);
        bool is_nearly_known = column->feature != NULL && feature_is_statistic(column->feature) &&
                               column->born <= early && guard_has_cleared(fit->search->guard, at);
        since = column->born > since && (is_known || is_nearly_known) ? column->born : since;
    }
    size_t count = 0;
    for (size_t i = 0; i < fit->order.count; i++) {
        fit->order.items[count] = fit->order.items[i];
        count += window->rows[fit->order.items[i]].example >= since;
    }
    fit->order.count = count;
}

void fit_open(struct fit *fit, struct search *search)
{
    struct model *model = search->model;
    *fit = (struct fit){search, model, search->window,
                        .fitter = {search->window, &fit->points,
                                   .caution = search->settings->admission == ADMISSION_GREEDY
                                                  ? GREEDY_CAUTION
                                                  : GUARDED_CAUTION}};
    window_order(fit->window, &fit->order);
    leave_out_the_ignorant(fit);
    set_aside_columns(fit);
    sample_draw(&fit->points, fit->window, &fit->order);
    float level = odds_factor(model->intercept);
    for (size_t j = 0; j < fit->points.count; j++) {
        struct point *point = &fit->points.items[j];
        float offset = search->start->kept != NULL ? fit->window->rows[point->slot].offset : 0;
        point->odds = offset != 0 ? level * odds_factor(offset) : level;
    }
    for (size_t i = 0; i < model->clauses.count;) {
        if (clause_is_latest(&model->clauses.items[i], fit->window)) {
            fit->latest = model->clauses.items[i].body;
            model_drop_clause(model, i);
        } else {
            assign(fit, i);
            fit_scale(fit, i++, 1);
        }
    }
    fit_list_usable(fit);
}

void fit_close(struct fit *fit)
{
    for (size_t i = 0; i < fit->rows.count; i++) {
        free(fit->rows.items[i]);
    }
    free(fit->rows.items);
    free(fit->order.items);
    free(fit->points.items);
    free(fit->usable.items);
    free(fit->scores);
    fitter_free(&fit->fitter);
}

/* Half an example of each kind keeps the level finite while only one has been seen. */
void fit_settle(struct fit *fit)
{
    const struct learner_settings *settings = fit->search->settings;
    fit->model->intercept = log_odds_within(
        fit->model->intercept + points_settle(fit->points.items, fit->points.count, 0, 0.5),
        2 * FURTHEST_PRINTED);
    fit->loss = points_loss(fit->points.items, fit->points.count);
    fit->fitter.row_price =
        ROW_SHARE * fit->loss +
        (settings->penalty == PENALTY_MDL ? log((double)fit->order.count + 1) / 2 : 0);
}

void fit_withdraw(struct fit *fit, size_t clause)
{
    fit_scale(fit, clause, -1);
}

/* A learned table's mean goes into the intercept. */
static void centre(struct fit *fit, size_t at)
{
    struct clause *clause = &fit->model->clauses.items[at];
    double sum = 0;
    double weight = 1e-9;
    for (size_t i = 0; i < fit->points.count; i++) {
        uint32_t row = fit->rows.items[at][i];
        bool says = row < clause->rows.count && !isnan(clause->rows.items[row].effect);
        sum += says ? fit->points.items[i].weight * clause->rows.items[row].effect : 0;
        weight += fit->points.items[i].weight;
    }
    for (size_t row = 0; row < clause->rows.count; row++) {
        clause->rows.items[row].effect -= sum / weight;
    }
}

void fit_install(struct fit *fit, size_t at, struct draft *draft)
{
    struct model *model = fit->model;
    draft->clause.merit = draft_merit(draft);
    draft->clause.price = draft->cost - fit->fitter.row_price * (double)draft->clause.rows.count;
    model_add_clause(model, &draft->clause);
    if (at + 1 < model->clauses.count) {
        clause_free(&model->clauses.items[at]);
        model->clauses.items[at] = model->clauses.items[--model->clauses.count];
    }
    assign(fit, at);
    if (!model->clauses.items[at].inherited &&
        !clause_is_latest(&model->clauses.items[at], fit->window)) {
        centre(fit, at);
    }
    fit_scale(fit, at, 1);
}

void fit_drop(struct fit *fit, size_t clause)
{
    model_drop_clause(fit->model, clause);
    free(fit->rows.items[clause]);
    VEC_REMOVE(&fit->rows, clause);
}

struct evidence fit_evidence(struct fit *fit)
{
    const struct model *model = fit->model;
    if (fit->scores == NULL && model->clauses.count > 0) {
        sample all = {0};
        for (uint32_t slot = 0; slot < window_size(fit->window); slot++) {
            VEC_PUSH(&all, (struct point){slot, 1,
                                          .odds = odds_factor(model->intercept +
                                                              fit->window->rows[slot].offset)});
        }
        uint32_t *rows = mem_alloc(all.count, sizeof *rows);
        for (size_t at = 0; at < model->clauses.count; at++) {
            clause_assign(&model->clauses.items[at], fit->window, &all, rows);
            scale_points(&all, &model->clauses.items[at], rows, 1);
        }
        fit->scores = mem_alloc(all.count, sizeof *fit->scores);
        for (size_t slot = 0; slot < all.count; slot++) {
            fit->scores[slot] = 1 - 1 / (1 + all.items[slot].odds);
        }
        free(rows);
        free(all.items);
    }
    return (struct evidence){fit->window, &fit->order, .scores = fit->scores};
}

bool fit_may_use(const struct fit *fit, uint32_t at)
{
    const struct column *column = &fit->window->columns.items[at];
    return feature_is_ordinary(column->feature) && !column->is_set_aside &&
           (!column->abandoned || model_uses(fit->model, at)) &&
           (fit->search->settings->admission == ADMISSION_GREEDY || column->from_expert ||
            guard_has_cleared(fit->search->guard, at));
}

void fit_list_usable(struct fit *fit)
{
    fit->usable.count = 0;
    for (uint32_t column = 0; column < fit->window->columns.count; column++) {
        if (fit_may_use(fit, column)) {
            VEC_PUSH(&fit->usable, column);
        }
    }
}

bool fit_allows(void *context, const struct body *body)
{
    const struct fit *fit = context;
    return domain_allows(fit->search->domain, fit->model, fit->window, body);
}

double fit_literal_price(const struct fit *fit)
{
    const struct learner_settings *settings = fit->search->settings;
    double naming = log((double)fit->window->features.count + 1);
    return settings->min_gain * fit->loss +
           fit->fitter.caution * (LITERAL_COST + NAMING_COST * log((double)fit->usable.count + 1)) +
           (settings->penalty == PENALTY_SOFT  ? SOFT_PENALTY
            : settings->penalty == PENALTY_MDL ? naming
                                               : 0);
}
