#include "learner/search/place.h"

#include <math.h>

static const double SOFT_NATS_PER_LITERAL = 2;
/* Nats of evidence on the window that a change of structure needs, and that a finer table needs.
 * Where rows often turn out to be worth dividing, the next one probably is too, so that bar falls
 * by up to the leniency. A simple world keeps its short tables. */
static const double TABLE_EVIDENCE = 1;
static const double MOST_LENIENCY = 2.2;
static const double CLEAR_EVIDENCE = 2;
static const double FIRST_DIVISION_RATE = 0.25;
static const double LENIENT_RATE_SPAN = 0.06;
static const double DIVISION_MEMORY = 100;
static const double LEAST_DIVISION_RATE = 0.02;
static const double STRUCTURE_EVIDENCE = 2;
/* A field that has won its bet has shown that it matters. So at first it needs this much less to
 * enter alone. */
static const double NEWCOMER_LENIENCY = 3;

/* A repeated context is there to lead to the new fork, so its cells start close to zero. */
static const double COPIED_CELL_VARIANCE = 0.05;
enum { DEEPEST_REPEAT = 8 };
/* The credit, in nats, that a fork starts with. */
static const double FIRST_WORTH = 8;

/* Follows the context down a clause, and says whether it ends on a cell. */
static bool follow(struct fork *fork, const struct context *context, struct placement *at)
{
    for (size_t level = 0; level < context->depth; level++) {
        const struct condition *condition = &context->conditions[level];
        if (fork == NULL || !split_equal(fork->split, condition->split)) {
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

static bool has_room(const struct clause *clause)
{
    return fork_count(clause->root) < CLAUSE_MAX_FORKS;
}

void site_find(struct site *site, const struct search *search, const struct context *context)
{
    site->context = context;
    site->body.count = 0;
    for (size_t level = 0; level < context->depth; level++) {
        body_add(&site->body, context->conditions[level].split.column);
    }
    site->spots.count = 0;
    for (size_t i = 0; i < search->model->clauses.count; i++) {
        struct placement at = {.clause = i};
        if (follow(search->model->clauses.items[i].root, context, &at)) {
            VEC_PUSH(&site->spots, (struct spot){at, has_room(&search->model->clauses.items[i])});
        }
    }
}

static bool domain_admits(const struct search *search, const struct site *site, uint32_t column)
{
    if (search->domain->count == 0) {
        return true;
    }
    struct body body = site->body;
    body_add(&body, column);
    return domain_allows(search->domain, search->model, search->window, &body);
}

struct placement site_place(const struct site *site, const struct search *search,
                            struct split split)
{
    struct placement best = {.kind = PLACE_NOWHERE};
    size_t literals = site->body.count + !body_has(&site->body, split.column);
    if (!domain_admits(search, site, split.column)) {
        return best;
    }
    bool may_add_clause = literals <= body_limit(search->settings, search->window) &&
                          site->context->depth < DEEPEST_REPEAT &&
                          (literals > 1 || site->context->depth == 0 ||
                           !model_has_curve(search->model, split.column)) &&
                          search->model->clauses.count < settings_clause_limit(search->settings);
    for (size_t i = 0; i < site->spots.count; i++) {
        const struct spot *spot = &site->spots.items[i];
        struct placement at = spot->place;
        const struct clause *clause = &search->model->clauses.items[at.clause];
        const struct fork *there = at.cell != NULL ? at.cell->fork : clause->root;
        at.literals = !body_has(&clause->body, split.column);
        at.kind = at.literals > 0 ? PLACE_AS_LITERAL : PLACE_IN_TABLE;
        if (there != NULL && split_equal(there->split, split)) {
            return (struct placement){.kind = PLACE_NOWHERE};
        }
        /* A curve's rows cannot divide, so a sharp step needs a clause beside it. */
        if (there != NULL && at.literals == 0 && clause->body.count == literals && spot->has_room &&
            (there->curve == NULL || split.scale != NULL)) {
            may_add_clause = false; /* it would be this clause's twin, whose own rows can divide */
        }
        if (there == NULL &&
            clause->body.count + at.literals <= body_limit(search->settings, search->window) &&
            (best.kind == PLACE_NOWHERE || at.kind < best.kind) && spot->has_room) {
            best = at;
        }
    }
    return best.kind == PLACE_NOWHERE && may_add_clause
               ? (struct placement){.kind = PLACE_AS_CLAUSE, .literals = literals}
               : best;
}

struct placement place_find(const struct search *search, const struct context *context,
                            struct split split)
{
    struct site site = {0};
    site_find(&site, search, context);
    struct placement placement = site_place(&site, search, split);
    free(site.spots.items);
    return placement;
}

static double penalty(const struct search *search, struct placement placement,
                      const struct finding *finding)
{
    const struct window *window = search->window;
    double literals = (double)placement.literals;
    switch (search->settings->penalty) {
    case PENALTY_SOFT:
        return SOFT_NATS_PER_LITERAL * literals;
    case PENALTY_MDL: /* nats to name each field, and to state each new probability */
        return literals * log((double)window->features.count) +
               ((double)finding->cells - 1) * log((double)window_size(window)) / 2;
    default:
        return 0;
    }
}

enum search_goal place_goal(const struct search *search, const struct context *context)
{
    if (search->settings->admission == ADMISSION_GREEDY) {
        return GOAL_FIT;
    }
    return context->depth == 0 && settings_allow_curves(search->settings) ? GOAL_CLAUSE
                                                                          : GOAL_SPLIT;
}

void place_note_division(struct search *search, double evidence)
{
    double clear = evidence > CLEAR_EVIDENCE ? 1 : 0;
    search->division_rate +=
        (clear - FIRST_DIVISION_RATE - search->division_rate) / DIVISION_MEMORY;
}

double place_table_bar(const struct search *search)
{
    return TABLE_EVIDENCE -
           MOST_LENIENCY *
               fmax(0, fmin(1, (FIRST_DIVISION_RATE + search->division_rate - LEAST_DIVISION_RATE) /
                                   LENIENT_RATE_SPAN));
}

double place_least_gain(const struct search *search)
{
    return search->settings->min_gain * search->mean_loss * (double)window_size(search->window);
}

static double structure_bar(const struct search *search, struct placement placement,
                            uint32_t column)
{
    bool newcomer = placement.kind == PLACE_AS_CLAUSE && placement.literals == 1 &&
                    guard_has_cleared(search->guard, column) && !model_uses(search->model, column);
    return STRUCTURE_EVIDENCE + place_least_gain(search) -
           (newcomer ? NEWCOMER_LENIENCY / (1 + (double)search->window->seen / YOUTH) : 0);
}

double place_merit(const struct search *search, struct placement placement,
                   const struct finding *finding)
{
    if (placement.kind == PLACE_NOWHERE) {
        return -INFINITY;
    }
    double worth =
        search->settings->admission == ADMISSION_GREEDY ? finding->fit - place_least_gain(search)
        : placement.kind == PLACE_IN_TABLE
            ? finding->evidence - place_table_bar(search)
            : finding->evidence - structure_bar(search, placement, finding->split.column);
    return worth - penalty(search, placement, finding);
}

/* Puts forks with no weight above `fork` that lead to it through the context. */
static struct fork *repeat_context(const struct context *context, struct fork *fork,
                                   struct window *window)
{
    for (size_t level = context->depth; level-- > 0;) {
        const struct condition *condition = &context->conditions[level];
        struct fork *above = fork_new(condition->split, COPIED_CELL_VARIANCE);
        fork_graft(above, fork_reach(above, condition->outcome, window), fork, window);
        fork = above;
    }
    return fork;
}

/* Rows of the sample keep their weights, so it stays fair without being drawn again. */
static void rescore(sample *rows, struct window *window, const struct context *context,
                    const struct fork *fork, double miss_cost)
{
    uint32_t *slots = mem_alloc_unzeroed(window_size(window) * sizeof *slots);
    size_t count = window_select(window, context, slots);
    struct sample_row *sampled = rows->items;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i];
        while (sampled < rows->items + rows->count && sampled->slot < slot) {
            sampled++;
        }
        bool is_sampled = sampled < rows->items + rows->count && sampled->slot == slot;
        float weight = is_sampled ? sampled->curvature /
                                        sample_weighted(window, slot, (float)miss_cost).curvature
                                  : 0;
        window_set_log_odds(&window->rows[slot],
                            window->rows[slot].log_odds + fork_sum(fork, window, slot));
        if (is_sampled) {
            struct sample_row row = sample_weighted(window, slot, (float)miss_cost);
            *sampled = (struct sample_row){slot, weight * row.gradient, weight * row.curvature};
        }
    }
    free(slots);
}

void place_fork(struct search *search, struct placement placement, const struct context *context,
                struct fork *fork)
{
    fork->worth = FIRST_WORTH;
    if (placement.kind == PLACE_AS_CLAUSE) {
        model_add_clause(search->model, repeat_context(context, fork, search->window));
    } else {
        fork_graft(placement.fork, placement.cell, fork, search->window);
        clause_find_body(&search->model->clauses.items[placement.clause]);
    }
    search->refined_at = search->window->seen;
    rescore(&search->scratch.all, search->window, context, fork, search->settings->miss_cost);
}
