#include "learner/model/model.h"

#include "blp/combine.h"

static const double BASE_PRIOR_VARIANCE = 4;
static const double BASE_CEILING = 30;
static const double CELL_CEILING = 2;

/* Most well-fitted examples are left out of the forks' accounts, and the rest count for them. */
enum { QUIET_STRIDE = 7 };
static const double QUIET_ERROR = 0.1;

void model_init(struct model *model)
{
    *model = (struct model){.base.variance = BASE_PRIOR_VARIANCE, .base_drift = drift_initial()};
}

void model_free(struct model *model, struct window *window)
{
    for (size_t i = 0; i < model->clauses.count; i++) {
        fork_free(model->clauses.items[i].root, window);
    }
    free(model->clauses.items);
    free(model->visits.items);
}

void model_shift_base(struct model *model, double change)
{
    model->base.mean =
        log_odds_within(model->base.mean + (model->base_is_fixed ? 0 : change), FURTHEST_BASE);
}

/* Lists the cells on the situation's way, adding those that are new, and sums their weights. */
static struct weight visit_cells(struct model *model, struct window *window, bool drifting)
{
    weight_spread(&model->base, drifting && !model->base_is_fixed ? model->base_drift.rate : 0,
                  BASE_CEILING);
    struct weight sum = model->base;
    model->visits.count = 0;
    for (size_t i = 0; i < model->clauses.count; i++) {
        const struct clause *clause = &model->clauses.items[i];
        double rate = drifting ? clause->drift.rate : 0;
        struct cell *cell = NULL;
        for (struct fork *fork = clause->root; fork != NULL; fork = cell->fork) {
            cell = fork_reach(fork, split_reading(window, fork->split), window);
            if (cell == NULL) {
                break;
            }
            weight_spread(&cell->weight, rate, CELL_CEILING);
            sum.mean += cell->weight.mean;
            sum.variance += cell->weight.variance;
            VEC_PUSH(&model->visits, (struct visit){i, fork, cell});
        }
    }
    return sum;
}

/* Credits each removable fork with the log loss that the example would have added without it. */
static void credit_forks(struct model *model, double error, double times)
{
    for (size_t i = 0; i < model->visits.count; i++) {
        const struct visit *visit = &model->visits.items[i];
        if (visit->fork->branches == 0) {
            double deviation = visit->cell->weight.mean - visit->fork->centre;
            double help = error > 0 ? deviation : -deviation;
            visit->fork->worth += times * log(1 + fabs(error) * (exp(help) - 1));
        }
    }
}

static void adapt_drift(struct model *model, double error, double ceiling)
{
    drift_adapt(&model->base_drift, error * model->base.mean_trace, ceiling);
    double trace = 0;
    for (size_t i = 0; i < model->visits.count; i++) {
        const struct visit *visit = &model->visits.items[i];
        trace += visit->cell->weight.mean_trace;
        if (i + 1 == model->visits.count || visit[1].clause != visit->clause) {
            drift_adapt(&model->clauses.items[visit->clause].drift, error * trace, ceiling);
            trace = 0;
        }
    }
}

static void update(struct model *model, struct step step, double curvature)
{
    weight_update(&model->base, step);
    model_shift_base(model, 0);
    model->attention.unsearched += curvature;
    for (size_t i = 0; i < model->visits.count; i++) {
        struct cell *cell = model->visits.items[i].cell;
        fork_update(model->visits.items[i].fork, cell, step);
        cell->mass += curvature;
        cell->attention.unsearched += curvature;
    }
}

double model_learn(struct model *model, struct window *window, double offset, bool anomaly,
                   uint64_t label_delay)
{
    struct weight sum = visit_cells(model, window, true);
    sum.mean += offset;
    double probability = blp_sigmoid(sum.mean);
    double error = (anomaly ? 1 : 0) - probability;
    if (fabs(error) > QUIET_ERROR) {
        credit_forks(model, error, 1);
    } else if (window->seen % QUIET_STRIDE == 0) {
        credit_forks(model, error, QUIET_STRIDE);
    }
    adapt_drift(model, error, drift_ceiling(label_delay));
    update(model, step_towards(sum.mean, sum.variance, anomaly), probability * (1 - probability));
    return sum.mean;
}

void model_unlearn(struct model *model, struct window *window, double offset, bool anomaly)
{
    struct weight sum = visit_cells(model, window, false);
    update(model, step_away(sum.mean + offset, sum.variance, anomaly), 0);
}

void model_add_clause(struct model *model, struct fork *root)
{
    struct clause clause = {.root = root, .drift = drift_initial()};
    clause_find_body(&clause);
    VEC_PUSH(&model->clauses, clause);
}

void model_drop_clause(struct model *model, size_t clause, struct window *window)
{
    fork_free(model->clauses.items[clause].root, window);
    VEC_REMOVE(&model->clauses, clause);
}

bool model_uses(const struct model *model, uint32_t column)
{
    for (size_t i = 0; i < model->clauses.count; i++) {
        if (body_has(&model->clauses.items[i].body, column)) {
            return true;
        }
    }
    return false;
}

bool model_has_curve(const struct model *model, uint32_t column)
{
    for (size_t i = 0; i < model->clauses.count; i++) {
        const struct fork *root = model->clauses.items[i].root;
        if (root->curve != NULL && root->split.column == column) {
            return true;
        }
    }
    return false;
}

bool body_has(const struct body *body, uint32_t column)
{
    for (size_t i = 0; i < body->count; i++) {
        if (body->columns[i] == column) {
            return true;
        }
    }
    return false;
}

bool body_add(struct body *body, uint32_t column)
{
    if (body_has(body, column)) {
        return true;
    }
    if (body->count == COUNT_OF(body->columns)) {
        return false;
    }
    body->columns[body->count++] = column;
    return true;
}

static bool gather_columns(const struct fork *fork, struct body *body)
{
    bool fits = body_add(body, fork->split.column);
    for (size_t i = 0; fits && fork->branches > 0 && i < fork->cells.count; i++) {
        fits = fork->cells.items[i].fork == NULL || gather_columns(fork->cells.items[i].fork, body);
    }
    return fits;
}

void clause_find_body(struct clause *clause)
{
    clause->body.count = 0;
    gather_columns(clause->root, &clause->body);
}

void model_archive(struct archive *archive, struct model *model, struct window *window)
{
    weight_archive(archive, &model->base);
    archive_bool(archive, &model->base_is_fixed);
    drift_archive(archive, &model->base_drift);
    attention_archive(archive, &model->attention);
    ARCHIVE_VEC(archive, &model->clauses);
    for (size_t i = 0; i < model->clauses.count && !archive->failed; i++) {
        struct clause *clause = &model->clauses.items[i];
        drift_archive(archive, &clause->drift);
        fork_archive(archive, &clause->root, window, 0);
        if (archive_loading(archive)) {
            archive_require(archive, gather_columns(clause->root, &clause->body));
        }
    }
}
