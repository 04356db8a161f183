#include "learner/search/search.h"

#include <math.h>

#include "learner/search/place.h"
#include "learner/state.h"

/* Work is counted in visits to one value of one row. */
static const double VISITS_PER_VALUE = 30;
static const double VISITS_PER_EXAMPLE = 300;
static const double VISITS_PER_HISTOGRAM = 200;
/* Of the allowance, while nothing is being admitted. */
static const double IDLE_SHARE = 0.25;
static const double LOOK_AHEAD_SHARE = 0.25;
static const double LEAST_UNSEARCHED = 0.5;
static const double EMPTY_CONTEXT_URGENCY = 4;
enum { OFFERS_PER_CONTEXT = 3 };

struct choice {
    struct context context;
    struct attention *attention;
    double urgency;
};

/* Urgency is unseen evidence times the wait, so a context's turn comes at a rate that grows with
 * the square root of its traffic: busy ones come first and quiet ones are not starved. */
static void consider(struct choice *best, const struct context *context,
                     struct attention *attention, uint64_t now)
{
    double urgency = attention->unsearched * (double)(now - attention->searched_at);
    if (context->depth == 0) {
        urgency *= EMPTY_CONTEXT_URGENCY;
    }
    if (attention->unsearched >= LEAST_UNSEARCHED && urgency > best->urgency) {
        best->context.depth = context->depth;
        memcpy(best->context.conditions, context->conditions,
               context->depth * sizeof *context->conditions);
        best->attention = attention;
        best->urgency = urgency;
    }
}

static void consider_cells(struct choice *best, struct context *context, struct fork *fork,
                           uint64_t now)
{
    if (context->depth + 2 > CONTEXT_MAX_DEPTH) {
        return;
    }
    struct condition *condition = &context->conditions[context->depth++];
    condition->test = fork->test;
    for (size_t i = 0; i < fork->cells.count; i++) {
        struct cell *cell = &fork->cells.items[i];
        condition->outcome = cell->outcome;
        consider(best, context, &cell->attention, now);
        if (cell->fork != NULL) {
            consider_cells(best, context, cell->fork, now);
        }
    }
    context->depth--;
}

static bool choose_context(struct learner *learner, struct choice *best)
{
    struct context context = {0};
    best->urgency = 0;
    best->attention = NULL;
    consider(best, &context, &learner->model.attention, learner->window.seen);
    for (size_t i = 0; i < learner->model.clauses.count; i++) {
        consider_cells(best, &context, learner->model.clauses.items[i].root, learner->window.seen);
    }
    return best->attention != NULL;
}

struct proposal {
    struct finding finding;
    struct placement placement;
    double merit;
};

static int compare_merit(const void *left, const void *right)
{
    const struct proposal *first = left;
    const struct proposal *second = right;
    if (first->merit != second->merit) {
        return first->merit > second->merit ? -1 : 1;
    }
    return first->finding.test.column < second->finding.test.column ? -1 : 1;
}

/* Greedy admission takes the best refinement at once. So does guarded admission when it only makes
 * a table finer; anything else goes on trial. */
static void act(struct learner *learner, const struct context *context, struct proposal *proposals,
                size_t count)
{
    struct scratch *scratch = &learner->scratch;
    bool greedy = learner->settings.admission == ADMISSION_GREEDY;
    for (size_t i = 0; i < count; i++) {
        struct proposal *proposal = &proposals[i];
        bool cleared = guard_has_cleared(&learner->guard, proposal->finding.test.column);
        if (greedy || proposal->placement.kind == PLACE_IN_TABLE) {
            struct fork *fork = evidence_fit(&scratch->histogram, &learner->window,
                                             &proposal->finding, &scratch->within);
            place_fork(learner, proposal->placement, context, fork);
            return;
        }
        if (i < OFFERS_PER_CONTEXT || !cleared) {
            trials_offer(learner, context, proposal->finding, proposal->merit, &scratch->within);
        }
    }
}

/* Logistic noise: a refinement that is worse by d nats is still taken with chance 1 / (1 +
 * e^(d/T)). */
static double thermal_noise(struct learner *learner)
{
    double temperature =
        learner->settings.temperature / log2(2 + (double)learner->window.seen / 1000);
    return temperature > 0 ? temperature * blp_logit(fmax(random_unit(&learner->random), 1e-12))
                           : 0;
}

/* `toll` is the extra evidence asked of a context that is not in the program. Returns the work
 * done. */
static double search_context(struct learner *learner, const struct context *context, double toll)
{
    const struct window *window = &learner->window;
    struct scratch *scratch = &learner->scratch;
    sample_within(&scratch->within, &scratch->all, window, context);
    double work = (double)scratch->all.count + VISITS_PER_HISTOGRAM;

    VEC(struct proposal) proposals = {0};
    for (uint32_t column = 0; column < window->columns.count; column++) {
        /* No fork has this test, so its placement is the one that a new test would get. */
        struct test any = {.column = column, .threshold = INFINITY};
        if (window->columns.items[column].name == NULL ||
            place_find(learner, context, any).kind == PLACE_NOWHERE) {
            continue;
        }
        work += (double)scratch->within.count + VISITS_PER_HISTOGRAM;
        struct proposal proposal = {
            .finding = evidence_search(&scratch->histogram, window, column, &scratch->within,
                                       learner->settings.admission == ADMISSION_GREEDY)};
        if (proposal.finding.fit > 0) {
            proposal.placement = place_find(learner, context, proposal.finding.test);
            proposal.merit = place_merit(learner, proposal.placement, &proposal.finding) - toll +
                             thermal_noise(learner);
        }
        if (proposal.merit > 0) {
            VEC_PUSH(&proposals, proposal);
        }
    }
    VEC_SORT(&proposals, compare_merit);
    act(learner, context, proposals.items, proposals.count);
    free(proposals.items);
    return work;
}

/* Neither of two fields need help alone. So each field in turn is split where it stands, at its
 * middle or on one row's value, and the others are searched within that half. */
static double look_ahead(struct learner *learner)
{
    struct window *window = &learner->window;
    uint32_t index = (uint32_t)(learner->look_ahead_turn++ % window->columns.count);
    const struct column *column = &window->columns.items[index];
    struct context context = {.depth = 1};
    struct condition *half = &context.conditions[0];
    half->test = (struct test){.column = index, .by_value = column->cuts.count == 0};
    half->test.threshold =
        half->test.by_value ? 0 : column->origin + column->cuts.at[column->cuts.count / 2];
    if (half->test.by_value && column->codes == NULL) {
        return VISITS_PER_HISTOGRAM;
    }
    half->outcome = test_slot(window, half->test,
                              (uint32_t)random_below(&learner->random, window_size(window)));
    return half->outcome < CODE_FIRST
               ? VISITS_PER_HISTOGRAM
               : search_context(learner, &context, 2 * log((double)window->names.count) + 2);
}

void search_refinements(struct learner *learner)
{
    const struct window *window = &learner->window;
    bool idle = window->seen - learner->refined_at > window_size(window) / 2 + 1000;
    double allowance = (double)(window->seen - learner->round.start) * (idle ? IDLE_SHARE : 1) *
                       (VISITS_PER_EXAMPLE + VISITS_PER_VALUE * (double)window->names.count);
    learner->search_credit = fmin(learner->search_credit, 0) + allowance;

    struct choice choice = {0};
    while (learner->search_credit > 0 && choose_context(learner, &choice)) {
        *choice.attention = (struct attention){.searched_at = window->seen};
        learner->search_credit -= search_context(learner, &choice.context, 0);
    }
    learner->look_ahead_credit = fmin(learner->look_ahead_credit, 0) + allowance * LOOK_AHEAD_SHARE;
    for (size_t turns = window->columns.count; learner->look_ahead_credit > 0 && turns > 0;
         turns--) {
        learner->look_ahead_credit -= look_ahead(learner);
    }
}
