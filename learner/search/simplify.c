#include "learner/search/simplify.h"

#include <math.h>

#include "learner/search/place.h"
#include "learner/state.h"

enum { SWEEPS = 4 };
/* The allowance for each example, and the price of one cell on one row's way. */
static const double WORK_PER_EXAMPLE = 300;
static const double WORK_PER_LINK = 2 + SWEEPS;

static const double RECENT_SHARE = 0.4;
static const double LEAST_MASS = 40;
/* A literal that claims up to this many times the bar must also show it on the labels. */
static const double DOUBTFUL_BARS = 10;

struct refit_row {
    uint32_t slot;
    double weight;    /* the rows of the window that it stands for */
    double shortfall; /* of the reduced program's log-odds */
    double curvature;
    struct fork *fork; /* how far it has come down the clause being walked */
};

struct refit_cell {
    struct cell *cell; /* NULL for the base rate */
    double precision;
    double change;
    struct tally sums;
};

struct link {
    uint32_t row, cell;
};

/* Least squares that moves the reduced program's weights towards the present scores. Links come in
 * layers, one for each depth of each clause; a row has at most one link in a layer. */
struct refit {
    const struct window *window;
    size_t clause; /* the literal being left out */
    uint32_t column;
    struct cell *spare; /* a second branch of its root, which becomes a clause of its own */
    VEC(struct refit_row) rows;
    VEC(struct refit_cell) cells;
    VEC(struct link) links;
    VEC(size_t) layer_ends;
};

/* Without its literal, a fork is replaced by the branch that most rows took. */
static struct cell *heaviest_branch(struct fork *fork)
{
    struct cell *best = NULL;
    for (size_t i = 0; fork->branches > 0 && i < fork->cells.count; i++) {
        struct cell *cell = &fork->cells.items[i];
        best = cell->fork != NULL && (best == NULL || cell->mass > best->mass) ? cell : best;
    }
    return best;
}

/* When the root goes, each of its two branches may know thresholds that the other lacks. */
static struct cell *spare_branch(struct fork *root, uint32_t column)
{
    const struct cell *heir = heaviest_branch(root);
    for (size_t i = 0; root->test.column == column && root->branches == 2 && i < root->cells.count;
         i++) {
        if (root->cells.items[i].fork != NULL && &root->cells.items[i] != heir) {
            return &root->cells.items[i];
        }
    }
    return NULL;
}

static struct fork *skip_literal(struct fork *fork, uint32_t column)
{
    while (fork != NULL && fork->test.column == column) {
        const struct cell *branch = heaviest_branch(fork);
        fork = branch != NULL ? branch->fork : NULL;
    }
    return fork;
}

static void link_cell(struct refit *refit, size_t row, struct fork *fork, struct cell *cell)
{
    if (cell->mark == 0) {
        cell->mark = (uint32_t)refit->cells.count;
        VEC_PUSH(&refit->cells,
                 (struct refit_cell){.cell = cell, .precision = 0.25 / fork->prior_variance});
    }
    VEC_PUSH(&refit->links, (struct link){(uint32_t)row, cell->mark});
}

/* Moves every row one cell down the reduced clause. False if none moved. */
static bool link_layer(struct refit *refit, bool reduced)
{
    size_t before = refit->links.count;
    for (size_t i = 0; i < refit->rows.count; i++) {
        struct refit_row *row = &refit->rows.items[i];
        struct fork *fork = reduced ? skip_literal(row->fork, refit->column) : row->fork;
        struct cell *cell =
            fork != NULL ? fork_find(fork, test_slot(refit->window, fork->test, row->slot)) : NULL;
        row->fork = cell != NULL ? cell->fork : NULL;
        if (cell != NULL) {
            link_cell(refit, i, fork, cell);
            row->shortfall -= reduced ? cell->weight.mean : 0;
        }
    }
    VEC_PUSH(&refit->layer_ends, refit->links.count);
    return refit->links.count > before;
}

static void link_clause(struct refit *refit, struct fork *root, bool reduced)
{
    for (size_t i = 0; i < refit->rows.count; i++) {
        refit->rows.items[i].fork = root;
    }
    while (link_layer(refit, reduced)) {
    }
}

static void link_program(struct refit *refit, const struct model *model)
{
    VEC_PUSH(&refit->cells, (struct refit_cell){.precision = model->base_is_fixed ? 1e12 : 1e-3});
    for (size_t i = 0; i < refit->rows.count; i++) {
        struct refit_row *row = &refit->rows.items[i];
        row->shortfall =
            fork_sum(model->clauses.items[refit->clause].root, refit->window, row->slot);
        VEC_PUSH(&refit->links, (struct link){(uint32_t)i, 0});
    }
    VEC_PUSH(&refit->layer_ends, refit->links.count);
    for (size_t clause = 0; clause < model->clauses.count; clause++) {
        link_clause(refit, model->clauses.items[clause].root, clause == refit->clause);
    }
    if (refit->spare != NULL) {
        link_clause(refit, refit->spare->fork, true);
    }
}

static void solve_layer(struct refit *refit, const struct link *first, const struct link *end)
{
    struct refit_row *rows = refit->rows.items;
    struct refit_cell *cells = refit->cells.items;
    for (const struct link *link = first; link < end; link++) {
        cells[link->cell].sums.gradient += rows[link->row].curvature * rows[link->row].shortfall;
        cells[link->cell].sums.curvature += rows[link->row].curvature;
    }
    /* A cell's first link turns its sums into a step, which its other links find in their place. */
    for (const struct link *link = first; link < end; link++) {
        struct refit_cell *cell = &cells[link->cell];
        if (cell->sums.curvature > 0) {
            double step = (cell->sums.gradient - cell->precision * cell->change) /
                          (cell->sums.curvature + cell->precision);
            cell->change += step;
            cell->sums = (struct tally){.gradient = step};
        }
        rows[link->row].shortfall -= cell->sums.gradient;
    }
    for (const struct link *link = first; link < end; link++) {
        cells[link->cell].sums.gradient = 0;
    }
}

/* Nats that the refitted reduced program loses on the rows. */
struct cost {
    double expected; /* if the present program is right */
    double observed; /* on the rows' labels */
};

static struct cost solve(struct refit *refit)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        const struct link *first = refit->links.items;
        for (size_t layer = 0; layer < refit->layer_ends.count; layer++) {
            const struct link *end = refit->links.items + refit->layer_ends.items[layer];
            solve_layer(refit, first, end);
            first = end;
        }
    }
    struct cost cost = {0};
    for (size_t i = 0; i < refit->rows.count; i++) {
        const struct refit_row *row = &refit->rows.items[i];
        const struct window_row *scored = &refit->window->rows[row->slot];
        double common = log(1 + scored->probability * (exp(-row->shortfall) - 1));
        cost.expected += row->weight * (scored->probability * row->shortfall + common);
        cost.observed += row->weight * ((scored->label == LABEL_ANOMALY) * row->shortfall + common);
    }
    return cost;
}

/* Frees the forks that test the column, and returns what takes the place of `fork`. */
static struct fork *remove_literal(struct fork *fork, uint32_t column, struct window *window)
{
    if (fork != NULL && fork->test.column == column) {
        struct cell *branch = heaviest_branch(fork);
        struct fork *heir = branch != NULL ? fork_detach(fork, branch) : NULL;
        fork_free(fork, window);
        return remove_literal(heir, column, window);
    }
    for (size_t i = 0; fork != NULL && i < fork->cells.count; i++) {
        struct cell *cell = &fork->cells.items[i];
        fork_graft(fork, cell, remove_literal(fork_detach(fork, cell), column, window), window);
    }
    return fork;
}

static void conclude(struct refit *refit, struct learner *learner, bool removing)
{
    struct model *model = &learner->model;
    for (size_t i = 1; i < refit->cells.count; i++) {
        struct refit_cell *cell = &refit->cells.items[i];
        cell->cell->mark = 0;
        cell->cell->weight.mean += removing ? cell->change : 0;
    }
    if (removing) {
        struct clause *clause = &model->clauses.items[refit->clause];
        struct fork *spare = refit->spare != NULL ? fork_detach(clause->root, refit->spare) : NULL;
        spare = remove_literal(spare, refit->column, &learner->window);
        model_shift_base(model, refit->cells.items[0].change);
        clause->root = remove_literal(clause->root, refit->column, &learner->window);
        if (clause->root == NULL) {
            model_drop_clause(model, refit->clause, &learner->window);
        } else {
            clause_find_body(clause);
        }
        if (spare != NULL) {
            model_add_clause(model, spare);
        }
    }
    free(refit->rows.items);
    free(refit->cells.items);
    free(refit->links.items);
    free(refit->layer_ends.items);
}

static void pick_literal(struct refit *refit, const struct model *model, uint64_t turn)
{
    size_t literals = 0;
    for (size_t i = 0; i < model->clauses.count; i++) {
        literals += model->clauses.items[i].body.count;
    }
    size_t at = literals > 0 ? (size_t)(turn % literals) : 0;
    while (at >= model->clauses.items[refit->clause].body.count) {
        at -= model->clauses.items[refit->clause++].body.count;
    }
    refit->column = model->clauses.items[refit->clause].body.columns[at];
}

/* The latest rows that hold a share of the window's curvature. Rows from before a change age out,
 * but a quiet spell, in which every literal looks idle, does not count. Returns their curvature. */
static double pick_rows(struct refit *refit, const sample *all)
{
    const struct window *window = refit->window;
    double total = 0;
    size_t newest = 0;
    for (size_t i = 0; i < all->count; i++) {
        total += all->items[i].curvature;
        newest += all->items[i].slot < window_slot(window->seen);
    }
    double mass = 0;
    for (size_t age = 1; age <= all->count && mass < total * RECENT_SHARE; age++) {
        struct sample_row row = all->items[(newest + all->count - age) % all->count];
        double probability = window->rows[row.slot].probability;
        double weight = row.curvature / (probability * (1 - probability));
        VEC_PUSH(&refit->rows, (struct refit_row){.slot = row.slot,
                                                  .weight = weight,
                                                  .curvature = row.curvature + 1e-3 * weight});
        mass += row.curvature;
    }
    return mass;
}

void simplify_program(struct learner *learner)
{
    const struct window *window = &learner->window;
    learner->simplify_credit = fmin(learner->simplify_credit, 0) +
                               WORK_PER_EXAMPLE * (double)(window->seen - learner->round.start);
    if (learner->simplify_credit <= 0 || learner->model.clauses.count == 0) {
        return;
    }
    struct refit refit = {.window = window};
    uint64_t turn = learner->simplify_turn++;
    pick_literal(&refit, &learner->model, turn);
    /* Keeping both branches costs a clause, so it is tried only every other time. */
    if (hash_mix(turn) % 2 == 0 &&
        learner->model.clauses.count < settings_clause_limit(&learner->settings)) {
        refit.spare = spare_branch(learner->model.clauses.items[refit.clause].root, refit.column);
    }
    double mass = pick_rows(&refit, &learner->scratch.all);
    link_program(&refit, &learner->model);
    learner->simplify_credit -= WORK_PER_LINK * (double)refit.links.count;

    /* Half of what a refinement needs to enter, so that a literal does not come and go. */
    double bar = (place_least_gain(learner) + 2) * RECENT_SHARE / 2;
    struct cost cost = solve(&refit);
    bool idle = cost.expected < bar || cost.observed < -bar ||
                (cost.expected < DOUBTFUL_BARS * bar && cost.observed < bar / 2);
    conclude(&refit, learner, idle && mass >= LEAST_MASS);
}
