/* A program that has grown step by step keeps the shape of what was cleared first. So now and then
 * another is grown from nothing, and takes its place if it is clearly better. */
#include <stdlib.h>

#include "learner/search/draft.h"

enum { ROUNDS = 4 };

/* The lead that it needs, in nats and as a share of the loss. */
static const double LEAD = 4;
static const double LEAD_SHARE = 0.003;

static double total_cost(const struct fit *fit)
{
    double cost = fit->loss;
    for (size_t i = 0; i < fit->model->clauses.count; i++) {
        const struct clause *clause = &fit->model->clauses.items[i];
        cost += clause_cost(fit, clause) + fit_literal_price(fit) * (double)clause->body.count;
    }
    return cost;
}

/* All of a fit that its clauses decide. */
struct attempt {
    struct model model;
    __typeof__(((struct fit *)NULL)->rows) rows;
    sample points;
};

static void exchange(struct fit *fit, struct attempt *attempt)
{
    struct attempt own = {*fit->model, fit->rows, fit->points};
    *fit->model = attempt->model;
    fit->rows = attempt->rows;
    fit->points = attempt->points;
    *attempt = own;
}

static void grow(struct fit *fit)
{
    add_rules(fit);
    for (size_t round = 0, before = SIZE_MAX; round < ROUNDS && before != fit->model->clauses.count;
         round++) {
        before = fit->model->clauses.count;
        add_single_columns(fit, round + 1);
        revise_clauses(fit);
        fit_settle(fit);
    }
    add_tree(fit);
    revise_clauses(fit);
    fit_settle(fit);
}

void start_afresh(struct fit *fit)
{
    size_t literals = 0;
    for (size_t i = 0; i < fit->model->clauses.count; i++) {
        if (fit->model->clauses.items[i].inherited) {
            return;
        }
        literals += fit->model->clauses.items[i].body.count;
    }
    if (literals < 2 || fit->search->is_audited) {
        return;
    }
    double bar = total_cost(fit) - LEAD - LEAD_SHARE * fit->loss;
    struct attempt other = {.model = *fit->model};
    other.model.clauses = (__typeof__(other.model.clauses)){0};
    VEC_COPY(&other.points, &fit->points);
    for (size_t i = 0; i < fit->model->clauses.count; i++) {
        fit_withdraw(fit, i);
    }
    sample bare = fit->points;
    fit->points = other.points;
    other.points = bare;
    exchange(fit, &other);
    fit_settle(fit);
    grow(fit);
    if (total_cost(fit) > bar) {
        exchange(fit, &other);
    }
    model_free(&other.model);
    for (size_t i = 0; i < other.rows.count; i++) {
        free(other.rows.items[i]);
    }
    free(other.rows.items);
    free(other.points.items);
    fit_settle(fit);
}
