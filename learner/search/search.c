#include "learner/search/search.h"

#include <math.h>

#include "learner/search/place.h"
#include "learner/search/trial.h"

/* Work is counted in visits to one value of one row. */
static const double VISITS_PER_VALUE = 30;
static const double VISITS_PER_EXAMPLE = 300;
static const double VISITS_PER_HISTOGRAM = 400;
static const double VISITS_PER_CELL = 10;
static const double VISITS_PER_MOVE = 3;
/* At first the allowance is larger by this share. */
static const double YOUTH_SHARE = 6;

/* Of the allowance, while nothing is being admitted. */
static const double IDLE_SHARE = 0.15;
static const double LOOK_AHEAD_SHARE = 0.25;
/* A context is ripe once it has gathered this much curvature, and this share of all that it has. */
static const double LEAST_UNSEARCHED = 0.5;
static const double RIPE_SHARE = 0.25;
static const double EMPTY_CONTEXT_URGENCY = 8;
/* Nats more that a refinement needs within half of a curve. */
static const double HALF_TOLL = 1;
enum { OFFERS_PER_CONTEXT = 3 };

static bool is_ripe(const struct cell *cell)
{
    return cell->attention.unsearched >= LEAST_UNSEARCHED &&
           cell->attention.unsearched >= RIPE_SHARE * cell->mass;
}

/* Unseen evidence times the wait, so a turn comes at a rate that grows with the square root of the
 * traffic: busy contexts come first and quiet ones are not starved. */
static double urgency(const struct attention *attention, uint64_t now)
{
    return attention->unsearched * (double)(now - attention->searched_at);
}

static double urgency_below(const struct fork *fork, uint64_t now)
{
    double sum = 0;
    for (size_t i = 0; fork != NULL && i < fork->cells.count; i++) {
        const struct cell *cell = &fork->cells.items[i];
        sum += (is_ripe(cell) ? urgency(&cell->attention, now) : 0) +
               (cell->fork != NULL ? urgency_below(cell->fork, now) : 0);
    }
    return sum;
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
    return first->finding.split.column < second->finding.split.column ? -1 : 1;
}

/* Greedy admission takes the best refinement at once. So does guarded admission when it only makes
 * a table finer; anything else goes on trial. */
static void act(struct search *search, const struct context *context, const sample *rows,
                struct proposal *proposals, size_t count)
{
    struct scratch *scratch = &search->scratch;
    bool greedy = search->settings->admission == ADMISSION_GREEDY;
    for (size_t i = 0; i < count; i++) {
        struct proposal *proposal = &proposals[i];
        bool cleared = guard_has_cleared(search->guard, proposal->finding.split.column);
        if (greedy || proposal->placement.kind == PLACE_IN_TABLE) {
            struct fork *fork =
                evidence_fit(&scratch->histogram, search->window, &proposal->finding, rows);
            place_fork(search, proposal->placement, context, fork);
            return;
        }
        if (i < OFFERS_PER_CONTEXT || !cleared) {
            trials_offer(search, context, proposal->finding, proposal->merit, rows);
        }
    }
}

/* Logistic noise: a refinement that is worse by d nats is still taken with chance 1 / (1 +
 * e^(d/T)). */
static double thermal_noise(struct search *search)
{
    double temperature =
        search->settings->temperature / log2(2 + (double)search->window->seen / 1000);
    return temperature > 0 ? temperature * blp_logit(fmax(random_unit(search->random), 1e-12)) : 0;
}

/* `toll` is extra evidence to ask for. Returns the work done. */
static double search_context(struct search *search, const struct context *context,
                             const sample *rows, double toll)
{
    const struct window *window = search->window;
    struct scratch *scratch = &search->scratch;

    double work = VISITS_PER_HISTOGRAM;
    struct site site = {0};
    site_find(&site, search, context);

    VEC(struct proposal) proposals = {0};
    double division = -INFINITY;
    for (uint32_t column = 0; column < window->columns.count; column++) {
        /* No fork has this split, so its placement is the one that a new split would get. */
        struct split any = {.column = column, .threshold = INFINITY};
        if (window->columns.items[column].feature == NULL ||
            site_place(&site, search, any).kind == PLACE_NOWHERE) {
            continue;
        }
        work += (double)rows->count + VISITS_PER_HISTOGRAM;
        struct proposal proposal = {.finding = evidence_search(&scratch->histogram, window, column,
                                                               rows, place_goal(search, context))};
        work += VISITS_PER_CELL * (double)proposal.finding.cells;
        if (proposal.finding.fit > 0) {
            proposal.placement = site_place(&site, search, proposal.finding.split);
            proposal.merit = place_merit(search, proposal.placement, &proposal.finding) - toll +
                             thermal_noise(search);
        }
        if (proposal.placement.kind == PLACE_IN_TABLE) {
            division = fmax(division, proposal.finding.evidence);
        }
        if (proposal.merit > 0) {
            VEC_PUSH(&proposals, proposal);
        }
    }
    if (isfinite(division)) {
        place_note_division(search, division);
    }
    VEC_SORT(&proposals, compare_merit);
    act(search, context, rows, proposals.items, proposals.count);
    free(site.spots.items);
    free(proposals.items);
    return work;
}

/* For a context that is not in the program. */
static double search_beside(struct search *search, const struct context *context, double toll)
{
    sample *rows = &search->scratch.within;
    sample_within(rows, search_informative(search), search->window, context);
    return (double)search->scratch.all.count + search_context(search, context, rows, toll);
}

/* Neither of two fields need help alone. So each field in turn is split where it stands, at its
 * middle or on one row's value, and the others are searched within that half. */
static double look_ahead(struct search *search)
{
    struct window *window = search->window;
    uint32_t index = (uint32_t)(search->look_ahead_turn++ % window->columns.count);
    const struct column *column = &window->columns.items[index];
    struct context context = {.depth = 1};
    struct condition *half = &context.conditions[0];
    half->split = (struct split){.column = index, .by_value = column->cuts.count == 0};
    half->split.threshold = half->split.by_value ? 0 : column->cuts.at[column->cuts.count / 2];
    if (half->split.by_value && column->codes == NULL) {
        return VISITS_PER_HISTOGRAM;
    }
    half->outcome = split_slot(window, half->split,
                               (uint32_t)random_below(search->random, window_size(window)));
    if (half->outcome < CODE_FIRST) {
        return VISITS_PER_HISTOGRAM;
    }
    return search_beside(search, &context, 2 * log((double)window->features.count) + 2);
}

/* Searches the ripe contexts below a fork. Dealing the rows out on the way down makes a whole level
 * of a table cost no more than one context at its top. */
static double search_below(struct search *search, struct context *context, struct fork *fork,
                           const sample *rows)
{
    uint64_t now = search->window->seen;
    size_t *ends = mem_alloc(fork->cells.count + 1, sizeof *ends);
    struct sample_row *dealt = fork_deal(fork, search->window, rows, ends);
    double work = VISITS_PER_MOVE * (double)(rows->count + fork->cells.count);
    struct condition *condition = &context->conditions[context->depth++];
    for (size_t i = 0, count = fork->cells.count; i < count; i++) {
        struct cell *cell = &fork->cells.items[i];
        struct fork *below = cell->fork;
        size_t first = i > 0 ? ends[i - 1] : 0;
        sample own = {dealt + first, ends[i] - first, 0};
        *condition = (struct condition){fork->split, cell->outcome};
        if (is_ripe(cell)) {
            cell->attention = (struct attention){.searched_at = now};
            work += search_context(search, context, &own, 0);
        }
        if (context->depth + 2 < CONTEXT_MAX_DEPTH && urgency_below(below, now) > 0) {
            work += search_below(search, context, below, &own);
        }
    }
    context->depth--;
    free(dealt);
    free(ends);
    return work;
}

/* A curve's steps are too thin to search, so its two halves are searched in their place. */
static double search_halves(struct search *search, struct fork *fork)
{
    struct cell *cells = fork->cells.items;
    double mass = 0;
    for (size_t i = 0; i < fork->cells.count; i++) {
        mass += cells[i].mass;
        cells[i].attention = (struct attention){.searched_at = search->window->seen};
    }
    size_t middle = 0;
    double below = cells[0].mass;
    while (middle + 2 < fork->curve->scale.steps && 2 * below + cells[middle + 1].mass < mass) {
        below += cells[++middle].mass;
    }
    struct context context = {.depth = 1};
    struct condition *half = &context.conditions[0];
    half->split =
        (struct split){.column = fork->split.column, .threshold = fork->curve->scale.edges[middle]};
    double work = 0;
    for (half->outcome = OUTCOME_LOW; half->outcome <= OUTCOME_HIGH; half->outcome++) {
        work += search_beside(search, &context, HALF_TOLL);
    }
    return work;
}

/* Searches the empty context or one clause, whichever is most urgent. Returns 0 if nothing is ripe.
 */
static double search_most_urgent(struct search *search)
{
    struct model *model = search->model;
    uint64_t now = search->window->seen;
    double most = model->attention.unsearched >= LEAST_UNSEARCHED
                      ? EMPTY_CONTEXT_URGENCY * urgency(&model->attention, now)
                      : 0;
    struct fork *root = NULL;
    for (size_t i = 0; i < model->clauses.count; i++) {
        double own = urgency_below(model->clauses.items[i].root, now);
        root = own > most ? model->clauses.items[i].root : root;
        most = fmax(most, own);
    }
    struct context context = {0};
    if (root != NULL) {
        return root->curve != NULL
                   ? search_halves(search, root)
                   : search_below(search, &context, root, search_informative(search));
    }
    if (most > 0) {
        model->attention = (struct attention){.searched_at = now};
    }
    return most > 0 ? search_context(search, &context, search_informative(search), 0) : 0;
}

void search_refinements(struct search *search)
{
    const struct window *window = search->window;
    bool idle = window->seen - search->refined_at > window_size(window) / 2 + 1000;
    double allowance = (double)(window->seen - search->round->start) *
                       (idle ? IDLE_SHARE : 1 + YOUTH_SHARE / (1 + (double)window->seen / YOUTH)) *
                       (VISITS_PER_EXAMPLE + VISITS_PER_VALUE * (double)window->features.count);
    search->search_credit = fmin(search->search_credit, 0) + allowance;

    for (size_t turns = 0; search->search_credit > 0 && turns <= search->model->clauses.count;
         turns++) {
        double work = search_most_urgent(search);
        if (work == 0) {
            break;
        }
        search->search_credit -= work;
    }
    search->look_ahead_credit = fmin(search->look_ahead_credit, 0) + allowance * LOOK_AHEAD_SHARE;
    for (size_t turns = window->columns.count; search->look_ahead_credit > 0 && turns > 0;
         turns--) {
        search->look_ahead_credit -= look_ahead(search);
    }
}
