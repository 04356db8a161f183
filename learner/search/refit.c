#include "learner/search/refit.h"

#include "learner/search/layout.h"
#include "learner/search/place.h"

/* The wait between fits, as a share of the window. It reaches a whole window at so many rows. */
static const double LEAST_GROWTH = 0.15;
static const double LEISURELY_ROWS = 12000;

/* The share of the window, at its new end, on which the fit must also win. */
static const double RECENT_PART = 0.125;
static const double CHANGE_EVIDENCE = 4;
/* Above the bar for a new division, since the price of choosing its threshold is left out. */
static const double KEEPING_EVIDENCE = 2;
/* A fork's prior variance. A few sweeps leave the weights short of their best, hence the margin. */
static const double LEAST_PRIOR = 0.02;
static const double GREATEST_PRIOR = 30;
static const double PRIOR_MARGIN = 1.3;
/* Among more, most are rare, and the margin would compound without their correcting it. */
enum { FEW_CELLS = 32 };

struct fit {
    size_t count;
    float *log_odds, *gradients, *curvatures; /* by slot */
    float *before;                            /* the log-odds under the present weights */
};

/* A surprise has next to no curvature, so it is lent some, or its step would overshoot. */
static void differentiate(struct fit *fit, const struct window *window)
{
    for (size_t slot = 0; slot < fit->count; slot++) {
        float probability = row_probability_of(fit->log_odds[slot]);
        float error = (float)(window->rows[slot].label == LABEL_ANOMALY) - probability;
        float counts = (float)(window->rows[slot].label != LABEL_NONE);
        fit->gradients[slot] = counts * error;
        fit->curvatures[slot] = counts * (probability * (1 - probability) + error * error / 4);
    }
}

static void solve(struct fit *fit, struct layout *layout, const struct model *model)
{
    for (size_t slot = 0; slot < fit->count; slot++) {
        fit->log_odds[slot] = (float)model->base.mean;
    }
    for (size_t i = 0; i < model->clauses.count; i++) {
        struct tree *tree = &layout->trees.items[i];
        tree_add_weights(tree, 1, fit->log_odds);
        for (size_t at = 1; at < tree->nodes.count; at++) {
            tree->nodes.items[at].value = tree->nodes.items[at].cell->weight.mean;
        }
    }
    memcpy(fit->before, fit->log_odds, fit->count * sizeof *fit->before);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        differentiate(fit, layout->window);
        for (size_t i = 0; i < model->clauses.count; i++) {
            tree_step(&layout->trees.items[i], fit->gradients, fit->curvatures, fit->log_odds);
        }
    }
}

/* From 0, for a weight that its prior decides, to 1. */
static double freedom(const struct node *node)
{
    return node->sums.curvature / (node->sums.curvature + node->precision);
}

/* Each free weight flatters a fit by about a nat, beside what it would do on new rows (Akaike). */
static double free_weights(const struct layout *layout, size_t trees)
{
    double count = 0;
    for (const struct tree *tree = layout->trees.items; tree < layout->trees.items + trees;
         tree++) {
        for (const struct node *node = tree->nodes.items + 1;
             node < tree->nodes.items + tree->nodes.count; node++) {
            count += tree_is_curve(tree)
                         ? fmin(1, node->sums.curvature * node->cell->weight.variance / 2)
                     : node->cell->fork == NULL ? freedom(node)
                                                : 0;
        }
    }
    return count;
}

static float likelihood(float probability, uint8_t label)
{
    return label == LABEL_NONE ? 1 : label == LABEL_ANOMALY ? probability : 1 - probability;
}

/* The fit must beat the scores that the rows first got, on the whole window and on its new end. And
 * the present weights must not beat it on any latest stretch, as they do after a change. */
static bool is_better(const struct fit *fit, const struct window *window, double flattery)
{
    double gain = 0;
    double shortfall = 0;
    size_t recent = (size_t)((double)fit->count * RECENT_PART);
    for (size_t age = 1; age <= fit->count; age++) {
        uint32_t slot = window_slot(window, window->seen - age);
        const struct window_row *row = &window->rows[slot];
        float fitted = likelihood(row_probability_of(fit->log_odds[slot]), row->label);
        gain += logf(fitted / likelihood(row->first_probability, row->label));
        shortfall += logf(likelihood(row_probability_of(fit->before[slot]), row->label) / fitted);
        if (shortfall > CHANGE_EVIDENCE + flattery * RECENT_PART ||
            (age == recent && gain <= flattery * RECENT_PART)) {
            return false;
        }
    }
    return gain > flattery;
}

/* The log Bayes factor of a fork whose cells are these nodes, as in the search. */
static double evidence_of(const struct node *nodes, size_t count)
{
    double evidence = 0;
    double mass = 1e-9;
    double squares = 0;
    for (const struct node *node = nodes; node < nodes + count; node++) {
        double curvature = node->sums.curvature;
        evidence += node->value * node->value * (curvature + node->precision) -
                    log1p(curvature / node->precision);
        mass += curvature;
        squares += curvature * curvature;
    }
    return (evidence + log1p(squares / mass / nodes->precision)) / 2;
}

/* MacKay's update, with the old variance counted as one more weight. */
static double better_prior(const struct fork *fork, const struct node *nodes)
{
    double squares = fork->prior_variance;
    double count = 1;
    for (const struct node *node = nodes; node < nodes + fork->cells.count; node++) {
        squares += node->value * node->value;
        count += freedom(node);
    }
    return fmax(LEAST_PRIOR, fmin(GREATEST_PRIOR, PRIOR_MARGIN * squares / count));
}

/* Rows that were divided on early evidence, and have not borne it out, are merged at the next
 * round. */
static void review_forks(const struct tree *tree, double bar)
{
    for (const struct node *node = tree->nodes.items + 1;
         node < tree->nodes.items + tree->nodes.count; node++) {
        struct fork *fork =
            node->parent > 0 ? tree->nodes.items[node->parent].cell->fork : tree->fork;
        if (node->cell != fork->cells.items) {
            continue;
        }
        if (node->parent > 0 && fork->branches == 0 && evidence_of(node, fork->cells.count) < bar) {
            fork->worth = -1e9;
        }
        if (fork->cells.count <= FEW_CELLS) {
            fork->prior_variance = better_prior(fork, node);
        }
    }
}

static void review_curve(const struct tree *tree)
{
    struct tally tallies[SCALE_MAX_STEPS];
    for (size_t i = 0; i < tree->fork->curve->scale.steps; i++) {
        tallies[i] = tree->nodes.items[i + 1].sums;
    }
    fork_set_certainty(tree->fork, tallies);
}

static void adopt(const struct fit *fit, const struct layout *layout, struct search *search)
{
    for (size_t i = 0; i < search->model->clauses.count; i++) {
        const struct tree *tree = &layout->trees.items[i];
        model_shift_base(search->model, tree->nodes.items[0].value);
        for (const struct node *node = tree->nodes.items + 1;
             node < tree->nodes.items + tree->nodes.count; node++) {
            struct weight *weight = &node->cell->weight;
            weight->mean = node->value;
            weight->variance = fmin(weight->variance, 1 / (node->sums.curvature + node->precision));
        }
        if (tree_is_curve(tree)) {
            review_curve(tree);
        } else {
            review_forks(tree, place_table_bar(search) + KEEPING_EVIDENCE);
        }
    }
    for (size_t slot = 0; slot < fit->count; slot++) {
        window_set_log_odds(&search->window->rows[slot], fit->log_odds[slot]);
    }
}

void refit_tables(struct search *search)
{
    const struct window *window = search->window;
    const struct model *model = search->model;
    /* An expert's tables are a prior that the window does not hold. */
    if (window->seen < search->refit_at || model->clauses.count == 0 ||
        search->start->background.program != NULL) {
        return;
    }
    struct layout *layout = &search->scratch.layout;
    size_t rows = window_size(window);
    float *floats = mem_alloc(4 * rows, sizeof *floats);
    struct fit fit = {rows, floats, floats + rows, floats + 2 * rows, floats + 3 * rows};
    VEC_RESIZE(&layout->slots, rows);
    for (uint32_t slot = 0; slot < rows; slot++) {
        layout->slots.items[slot] = slot;
    }
    layout_model(layout, model, window);
    solve(&fit, layout, model);

    bool better = is_better(&fit, window, free_weights(layout, model->clauses.count));
    if (better) {
        adopt(&fit, layout, search);
    }
    double wait = fmin(1, fmax(LEAST_GROWTH, (double)rows / LEISURELY_ROWS)) * (better ? 1 : 2);
    search->refit_at = window->seen + (uint64_t)(wait * (double)rows);
    free(floats);
}
