#include "learner/search/reshape.h"

#include "learner/fit/evidence.h"

/* Nats that the window may lose when a curve moves, and when it gives way to one threshold. */
static const double MOVE_SLACK = 1;
static const double STEP_SLACK = 4;
static const double PRICE_OF_THRESHOLD = 2;
static const double LEAST_WORTH = 4;

/* The nats by which thresholds flatter their fit, as in the search. */
static double price_of_forks(const struct fork *fork)
{
    double price = PRICE_OF_THRESHOLD;
    double mass = 1e-9;
    double squares = 0;
    for (size_t i = 0; i < fork->cells.count; i++) {
        const struct cell *cell = &fork->cells.items[i];
        mass += cell->mass;
        squares += cell->mass * cell->mass;
        price += log1p(cell->mass * fork->prior_variance) / 2 +
                 (cell->fork != NULL ? price_of_forks(cell->fork) : 0);
    }
    return price - log1p(fork->prior_variance * squares / mass) / 2;
}

/* The informative rows as they would be without the table, to second order. Returns its mean. */
static double take_out(sample *rows, const sample *all, const float *weights)
{
    VEC_RESIZE(rows, all->count);
    struct tally sum = {0, 1e-9};
    for (size_t i = 0; i < all->count; i++) {
        struct sample_row row = all->items[i];
        float owed = row.curvature * weights[row.slot];
        tally_add(&sum, (struct tally){owed, row.curvature});
        rows->items[i] = (struct sample_row){row.slot, row.gradient + owed, row.curvature};
    }
    return sum.gradient / sum.curvature;
}

/* Turns the old table's weights into what the new one would add, and returns the nats gained. */
static double compare(const struct window *window, const struct fork *fresh, float *shifts)
{
    float *weights = mem_alloc_unzeroed(window_size(window) * sizeof *weights);
    fork_sum_all(fresh, window, weights);
    double gain = 0;
    for (uint32_t slot = 0; slot < window_size(window); slot++) {
        const struct window_row *row = &window->rows[slot];
        float shift = shifts[slot] = weights[slot] - shifts[slot];
        gain += row->label == LABEL_NONE ? 0
                                         : (float)(row->label == LABEL_ANOMALY) * shift -
                                               logf(1 + row->probability * (expf(shift) - 1));
    }
    free(weights);
    return gain;
}

static void reshape(struct search *search, struct clause *clause)
{
    struct window *window = search->window;
    struct fork *old = clause->root;
    float *shifts = mem_alloc_unzeroed(window_size(window) * sizeof *shifts);
    fork_sum_all(old, window, shifts);
    double level = take_out(&search->scratch.within, search_informative(search), shifts);
    struct finding finding = evidence_reshape(window, old->split.column, &search->scratch.within);
    if (!isfinite(finding.fit) || (old->curve == NULL && finding.split.scale == NULL)) {
        free(shifts);
        return;
    }
    struct fork *fresh =
        evidence_fit(&search->scratch.histogram, window, &finding, &search->scratch.within);
    for (size_t i = 0; i < fresh->cells.count; i++) {
        fresh->cells.items[i].weight.mean += level;
    }
    double slack = old->curve == NULL     ? price_of_forks(old) - (finding.fit - finding.evidence)
                   : fresh->curve != NULL ? MOVE_SLACK
                                          : STEP_SLACK;
    if (compare(window, fresh, shifts) + slack > 0) {
        for (uint32_t slot = 0; slot < window_size(window); slot++) {
            window_set_log_odds(&window->rows[slot], window->rows[slot].log_odds + shifts[slot]);
        }
        search->scratch.all_is_informative = false;
        fresh->worth = fmax(old->worth, LEAST_WORTH);
        fresh->centre = level;
        clause->root = fresh;
        fresh = old;
    }
    fork_free(fresh, window);
    free(shifts);
}

void reshape_tables(struct search *search)
{
    for (size_t i = 0; settings_allow_curves(search->settings) && i < search->model->clauses.count;
         i++) {
        struct clause *clause = &search->model->clauses.items[i];
        const struct column *column = &search->window->columns.items[clause->root->split.column];
        if (clause->body.count == 1 && !clause->root->split.by_value && !column->from_expert &&
            column->scale.steps > 0 && column->cut_at == search->window->seen &&
            (clause->root->curve != NULL ||
             !model_has_curve(search->model, clause->root->split.column))) {
            reshape(search, clause);
        }
    }
}
