#include "learner/search/simplify.h"

#include "learner/search/layout.h"
#include "learner/search/place.h"

enum { LITERALS_AT_ONCE = 3 };
/* The allowance for each example, in visits to a row, and the price of weighing a row's loss. */
static const double WORK_PER_EXAMPLE = 200;
static const double WORK_PER_LOSS = 12;
/* Of the allowance, once the structure has stood for a quarter of the window. */
static const double SETTLED_SHARE = 0.2;
static const double RECENT_SHARE = 0.25;
static const double LEAST_MASS = 40;
/* A literal that claims up to this many times the bar must also show it on the labels. */
static const double DOUBTFUL_BARS = 10;

/* Least squares that moves the weights of the program without one literal towards the present
 * scores. The rows are the layout's. */
struct removal {
    struct layout *layout;
    VEC(float) stands_for; /* rows of the window */
    VEC(float) curvatures;
    VEC(float) surplus; /* of the reduced program's log-odds */
    VEC(float) gradients;

    size_t clause;
    uint32_t column;
    struct cell *spare; /* a second branch of its root, which becomes a clause of its own */
    struct tree reduced, spared;
    VEC(struct tree *) trees; /* of the reduced program */
};

/* When the root goes, each of its two branches may know thresholds that the other lacks. */
static struct cell *spare_branch(struct fork *root, uint32_t column)
{
    const struct cell *heir = fork_heaviest_branch(root);
    for (size_t i = 0; root->split.column == column && root->branches == 2 && i < root->cells.count;
         i++) {
        if (root->cells.items[i].fork != NULL && &root->cells.items[i] != heir) {
            return &root->cells.items[i];
        }
    }
    return NULL;
}

static void pick_literal(struct removal *removal, struct search *search)
{
    const struct model *model = search->model;
    uint64_t turn = search->simplify_turn++;
    size_t literals = 0;
    for (size_t i = 0; i < model->clauses.count; i++) {
        literals += model->clauses.items[i].body.count;
    }
    size_t at = literals > 0 ? (size_t)(turn % literals) : 0;
    for (removal->clause = 0; at >= model->clauses.items[removal->clause].body.count;) {
        at -= model->clauses.items[removal->clause++].body.count;
    }
    const struct clause *clause = &model->clauses.items[removal->clause];
    removal->column = clause->body.columns[at];
    /* Keeping both branches costs a clause, so it is tried only every other time. */
    bool may_split =
        hash_mix(turn) % 2 == 0 && model->clauses.count < settings_clause_limit(search->settings);
    removal->spare = may_split ? spare_branch(clause->root, removal->column) : NULL;
}

/* The row's curvature under the plain loss, for all the rows that it stands for. Whether a literal
 * is idle is judged on the labels as they are, whatever a miss costs. */
static float plain_curvature(const struct search *search, struct sample_row row)
{
    double cost = search->settings->miss_cost;
    if (cost == 1) {
        return row.curvature;
    }
    float probability = search->window->rows[row.slot].probability;
    return probability * (1 - probability) * row.curvature /
           sample_weighted(search->window, row.slot, (float)cost).curvature;
}

/* The latest rows that hold a share of the window's curvature. Rows from before a change age out,
 * but a quiet spell, in which every literal looks idle, does not count. Returns their curvature. */
static double pick_rows(struct removal *removal, const struct search *search, const sample *all)
{
    const struct window *window = search->window;
    double total = 0;
    size_t at = 0;
    for (size_t i = 0; i < all->count; i++) {
        total += plain_curvature(search, all->items[i]);
        at += all->items[i].slot < window_slot(window, window->seen);
    }
    double mass = 0;
    removal->layout->slots.count = 0;
    for (size_t age = 0; age < all->count && mass < total * RECENT_SHARE; age++) {
        at = (at > 0 ? at : all->count) - 1;
        struct sample_row row = all->items[at];
        float probability = window->rows[row.slot].probability;
        float curvature = plain_curvature(search, row);
        float weight = curvature / (probability * (1 - probability));
        VEC_PUSH(&removal->layout->slots, row.slot);
        VEC_PUSH(&removal->stands_for, weight);
        VEC_PUSH(&removal->curvatures, curvature + 1e-3F * weight);
        mass += curvature;
    }
    VEC_RESIZE(&removal->surplus, removal->curvatures.count);
    VEC_RESIZE(&removal->gradients, removal->curvatures.count);
    return mass;
}

static void reduce(struct removal *removal, const struct model *model)
{
    struct layout *layout = removal->layout;
    memset(removal->surplus.items, 0, removal->surplus.count * sizeof(float));
    tree_add_weights(&layout->trees.items[removal->clause], -1, removal->surplus.items);
    layout_tree(layout, &removal->reduced, model->clauses.items[removal->clause].root,
                removal->column);
    tree_add_weights(&removal->reduced, 1, removal->surplus.items);
    removal->trees.count = 0;
    for (size_t i = 0; i < model->clauses.count; i++) {
        VEC_PUSH(&removal->trees,
                 i == removal->clause ? &removal->reduced : &layout->trees.items[i]);
    }
    if (removal->spare != NULL) {
        layout_tree(layout, &removal->spared, removal->spare->fork, removal->column);
        tree_add_weights(&removal->spared, 1, removal->surplus.items);
        VEC_PUSH(&removal->trees, &removal->spared);
    }
}

/* Leaves each cell's change in its node's value. */
static void compensate(struct removal *removal, bool base_is_fixed)
{
    for (size_t row = 0; row < removal->surplus.count; row++) {
        removal->gradients.items[row] =
            -removal->curvatures.items[row] * removal->surplus.items[row];
    }
    for (size_t i = 0; i < removal->trees.count; i++) {
        struct tree *tree = removal->trees.items[i];
        tree->nodes.items[0].precision = base_is_fixed ? 1e12 : tree->nodes.items[0].precision;
        for (size_t at = 0; at < tree->nodes.count; at++) {
            tree->nodes.items[at].value = 0;
        }
    }
    for (size_t step = 0; step < SWEEPS * removal->trees.count; step++) {
        struct tree *tree = removal->trees.items[step % removal->trees.count];
        tree_step(tree, removal->gradients.items, removal->curvatures.items,
                  removal->surplus.items);
        removal->layout->work += (double)(removal->surplus.count + 8 * tree->nodes.count);
    }
}

static bool is_idle(const struct removal *removal, const struct search *search)
{
    /* Nats that the reduced program loses if the present one is right, and on the rows' labels. */
    double expected = 0;
    double observed = 0;
    for (size_t i = 0; i < removal->surplus.count; i++) {
        const struct window_row *row = &search->window->rows[removal->layout->slots.items[i]];
        double surplus = removal->surplus.items[i];
        double common = log(1 + row->probability * (exp(surplus) - 1));
        expected += removal->stands_for.items[i] * (common - row->probability * surplus);
        observed +=
            removal->stands_for.items[i] * (common - (row->label == LABEL_ANOMALY) * surplus);
    }
    /* Half of what a refinement needs to enter, so that a literal does not come and go. */
    double bar = (place_least_gain(search) + 2) * RECENT_SHARE / 2;
    return expected < bar || observed < -bar ||
           (expected < DOUBTFUL_BARS * bar && observed < bar / 2);
}

/* Frees the forks that split the column, and returns what takes the place of `fork`. */
static struct fork *remove_literal(struct fork *fork, uint32_t column, struct window *window)
{
    if (fork != NULL && fork->split.column == column) {
        struct cell *branch = fork_heaviest_branch(fork);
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

static void carry_out(const struct removal *removal, struct search *search)
{
    struct model *model = search->model;
    for (size_t i = 0; i < removal->trees.count; i++) {
        const struct tree *tree = removal->trees.items[i];
        model_shift_base(model, tree->nodes.items[0].value);
        for (size_t at = 1; at < tree->nodes.count; at++) {
            tree->nodes.items[at].cell->weight.mean += tree->nodes.items[at].value;
        }
    }
    struct clause *clause = &model->clauses.items[removal->clause];
    struct fork *spare = removal->spare != NULL ? fork_detach(clause->root, removal->spare) : NULL;
    spare = remove_literal(spare, removal->column, search->window);
    clause->root = remove_literal(clause->root, removal->column, search->window);
    if (clause->root == NULL) {
        model_drop_clause(model, removal->clause, search->window);
    } else {
        clause_find_body(clause);
    }
    if (spare != NULL) {
        model_add_clause(model, spare);
    }
}

static void try_literals(struct removal *removal, struct search *search)
{
    layout_model(removal->layout, search->model, search->window);
    for (size_t tried = 0;
         tried < LITERALS_AT_ONCE && tried < structure_size(&search->structure->bodies); tried++) {
        pick_literal(removal, search);
        reduce(removal, search->model);
        compensate(removal, search->model->base_is_fixed);
        removal->layout->work += WORK_PER_LOSS * (double)removal->surplus.count;
        if (is_idle(removal, search)) {
            carry_out(removal, search);
            return;
        }
    }
}

void simplify_program(struct search *search)
{
    bool settled =
        search->window->seen - search->structure->born > window_size(search->window) / 4 + 1000;
    search->simplify_credit = fmin(search->simplify_credit, 0) +
                              WORK_PER_EXAMPLE * (settled ? SETTLED_SHARE : 1) *
                                  (double)(search->window->seen - search->round->start);
    if (search->simplify_credit <= 0 || search->model->clauses.count == 0) {
        return;
    }
    struct removal removal = {.layout = &search->scratch.layout};
    const sample *all = search_informative(search);
    removal.layout->work = (double)all->count;
    if (pick_rows(&removal, search, all) >= LEAST_MASS) {
        try_literals(&removal, search);
    }
    search->simplify_credit -= removal.layout->work;
    tree_free(&removal.reduced);
    tree_free(&removal.spared);
    free(removal.trees.items);
    free(removal.stands_for.items);
    free(removal.curvatures.items);
    free(removal.surplus.items);
    free(removal.gradients.items);
}
