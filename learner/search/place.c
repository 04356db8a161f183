#include "learner/search/place.h"

#include <math.h>

#include "learner/state.h"

static const double SOFT_NATS_PER_LITERAL = 2;
/* Nats of evidence on the window that a finer table needs, and that a change of structure needs. */
static const double TABLE_EVIDENCE = 1;
static const double STRUCTURE_EVIDENCE = 2;
/* A repeated context is there to lead to the new fork, so its cells start close to zero. */
static const double COPIED_CELL_VARIANCE = 0.05;
/* The credit, in nats, that a fork starts with. */
static const double FIRST_WORTH = 8;

/* Follows the context down a clause, and says whether it ends on a cell. */
static bool follow(struct fork *fork, const struct context *context, struct placement *at)
{
    for (size_t level = 0; level < context->depth; level++) {
        const struct condition *condition = &context->conditions[level];
        if (fork == NULL || !test_equal(fork->test, condition->test)) {
            return false;
        }
        at->fork = fork;
        at->cell = fork_find(fork, condition->outcome);
        if (at->cell == NULL) {
            return false;
        }
        fork = at->cell->fork;
    }
    return true;
}

static struct body body_of(const struct context *context, struct test test)
{
    struct body body = {1, {test.column}};
    for (size_t level = 0; level < context->depth; level++) {
        body_add(&body, context->conditions[level].test.column);
    }
    return body;
}

static bool has_room(const struct clause *clause)
{
    return fork_count(clause->root) < CLAUSE_MAX_FORKS;
}

struct placement place_find(const struct learner *learner, const struct context *context,
                            struct test test)
{
    const struct learner_settings *settings = &learner->settings;
    struct body body = body_of(context, test);
    size_t literals = body.count;
    if (!domain_allows(&learner->domain, &learner->model, &learner->window, &body)) {
        return (struct placement){.kind = PLACE_NOWHERE};
    }
    bool may_add_clause = literals <= learner_body_limit(learner) &&
                          context->depth < CLAUSE_MAX_FORKS / 2 &&
                          learner->model.clauses.count < settings_clause_limit(settings);
    struct placement best = {.kind = PLACE_NOWHERE};
    for (size_t i = 0; i < learner->model.clauses.count; i++) {
        const struct clause *clause = &learner->model.clauses.items[i];
        struct placement at = {.clause = i, .literals = !body_has(&clause->body, test.column)};
        if (!follow(clause->root, context, &at)) {
            continue;
        }
        const struct fork *there = at.cell != NULL ? at.cell->fork : clause->root;
        at.kind = at.literals > 0 ? PLACE_AS_LITERAL : PLACE_IN_TABLE;
        if (there != NULL && test_equal(there->test, test)) {
            return (struct placement){.kind = PLACE_NOWHERE};
        }
        if (there != NULL && at.literals == 0 && clause->body.count == literals &&
            has_room(clause)) {
            may_add_clause = false; /* it would be this clause's twin, whose own rows can divide */
        }
        if (there == NULL && clause->body.count + at.literals <= learner_body_limit(learner) &&
            (best.kind == PLACE_NOWHERE || at.kind < best.kind) && has_room(clause)) {
            best = at;
        }
    }
    return best.kind == PLACE_NOWHERE && may_add_clause
               ? (struct placement){.kind = PLACE_AS_CLAUSE, .literals = literals}
               : best;
}

static double penalty(const struct learner *learner, struct placement placement,
                      const struct finding *finding)
{
    const struct window *window = &learner->window;
    double literals = (double)placement.literals;
    switch (learner->settings.penalty) {
    case PENALTY_SOFT:
        return SOFT_NATS_PER_LITERAL * literals;
    case PENALTY_MDL: /* nats to name each field, and to state each new probability */
        return literals * log((double)window->names.count) +
               ((double)finding->cells - 1) * log((double)window_size(window)) / 2;
    default:
        return 0;
    }
}

double place_least_gain(const struct learner *learner)
{
    return learner->settings.min_gain * learner->mean_loss * (double)window_size(&learner->window);
}

double place_merit(const struct learner *learner, struct placement placement,
                   const struct finding *finding)
{
    if (placement.kind == PLACE_NOWHERE) {
        return -INFINITY;
    }
    double worth = finding->fit;
    if (learner->settings.admission == ADMISSION_GUARDED) {
        worth = finding->evidence -
                (placement.kind == PLACE_IN_TABLE ? TABLE_EVIDENCE : STRUCTURE_EVIDENCE);
    }
    return worth - place_least_gain(learner) - penalty(learner, placement, finding);
}

/* Puts forks with no weight above `fork` that lead to it through the context. */
static struct fork *repeat_context(const struct context *context, struct fork *fork,
                                   struct window *window)
{
    for (size_t level = context->depth; level-- > 0;) {
        const struct condition *condition = &context->conditions[level];
        struct fork *above = fork_new(condition->test, COPIED_CELL_VARIANCE);
        fork_graft(above, fork_reach(above, condition->outcome, window), fork, window);
        fork = above;
    }
    return fork;
}

static void rescore_window(struct learner *learner, const struct context *context,
                           const struct fork *fork)
{
    struct window *window = &learner->window;
    sample *rows = &learner->scratch.within;
    sample_span(rows, window, window->seen - window_size(window), window->seen);
    sample_within(rows, rows, window, context);
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t slot = rows->items[i].slot;
        window_set_log_odds(&window->rows[slot],
                            window->rows[slot].log_odds + fork_sum(fork, window, slot));
    }
    sample_informative(&learner->scratch.all, window, learner->settings.miss_cost);
}

void place_fork(struct learner *learner, struct placement placement, const struct context *context,
                struct fork *fork)
{
    fork->worth = FIRST_WORTH;
    if (placement.kind == PLACE_AS_CLAUSE) {
        model_add_clause(&learner->model, repeat_context(context, fork, &learner->window));
    } else {
        fork_graft(placement.fork, placement.cell, fork, &learner->window);
        clause_find_body(&learner->model.clauses.items[placement.clause]);
    }
    learner->refined_at = learner->window.seen;
    rescore_window(learner, context, fork);
}
