#include "learner/search/layout.h"

static const double BASE_PRECISION = 0.1;

struct cell *fork_heaviest_branch(const struct fork *fork)
{
    struct cell *best = NULL;
    for (size_t i = 0; fork->branches > 0 && i < fork->cells.count; i++) {
        struct cell *cell = &fork->cells.items[i];
        best = cell->fork != NULL && (best == NULL || cell->mass > best->mass) ? cell : best;
    }
    return best;
}

/* Some of the stack. */
struct slice {
    size_t first, count;
};

/* Moves each row from the node `parent` to the fork's cell for it, if there is one. */
static void assign(struct layout *layout, struct tree *tree, const struct fork *fork,
                   uint32_t parent, struct slice rows)
{
    struct splitter splitter = splitter_for(layout->window, fork->split);
    size_t span = split_span(layout->window, fork->split);
    while (layout->by_code.count < span) {
        VEC_PUSH(&layout->by_code, 0);
    }
    uint32_t *offsets = layout->by_code.items;
    for (size_t i = 0; i < fork->cells.count; i++) {
        offsets[fork->cells.items[i].outcome] = (uint32_t)tree->nodes.count - parent;
        VEC_PUSH(&tree->nodes, (struct node){&fork->cells.items[i], parent,
                                             .precision = 1 / fork->prior_variance});
    }
    const uint32_t *positions = layout->stack.items + rows.first;
    for (size_t i = 0; i < rows.count; i++) {
        tree->ends.items[positions[i]] =
            parent + offsets[splitter_outcome(&splitter, layout->slots.items[positions[i]])];
    }
    for (size_t i = 0; i < fork->cells.count; i++) {
        offsets[fork->cells.items[i].outcome] = 0;
    }
}

static void descend(struct layout *layout, struct tree *tree, struct fork *fork, uint32_t without,
                    uint32_t parent, struct slice rows)
{
    while (fork != NULL && fork->split.column == without) {
        const struct cell *branch = fork_heaviest_branch(fork);
        fork = branch != NULL ? branch->fork : NULL;
    }
    if (fork == NULL) {
        return;
    }
    tree->fork = parent == 0 ? fork : tree->fork;
    uint32_t first_node = (uint32_t)tree->nodes.count;
    assign(layout, tree, fork, parent, rows);
    layout->work += (double)(rows.count * (1 + fork->branches) + 4 * fork->cells.count);
    for (uint32_t i = 0; fork->branches > 0 && i < fork->cells.count; i++) {
        if (fork->cells.items[i].fork == NULL) {
            continue;
        }
        struct slice below = {rows.first + rows.count, 0};
        uint32_t *stack = VEC_RESERVE(&layout->stack, below.first + rows.count + 1);
        for (size_t at = rows.first; at < below.first; at++) {
            stack[below.first + below.count] = stack[at];
            below.count += tree->ends.items[stack[at]] == first_node + i;
        }
        descend(layout, tree, fork->cells.items[i].fork, without, first_node + i, below);
    }
}

void layout_tree(struct layout *layout, struct tree *tree, struct fork *root, uint32_t without)
{
    size_t count = layout->slots.count;
    tree->nodes.count = 0;
    tree->fork = NULL;
    VEC_PUSH(&tree->nodes, (struct node){.precision = BASE_PRECISION});
    VEC_RESIZE(&tree->ends, count);
    VEC_RESERVE(&layout->stack, count);
    for (uint32_t row = 0; row < count; row++) {
        layout->stack.items[row] = row;
        tree->ends.items[row] = 0;
    }
    descend(layout, tree, root, without, 0, (struct slice){0, count});
}

void layout_model(struct layout *layout, const struct model *model, const struct window *window)
{
    layout->window = window;
    while (layout->trees.count < model->clauses.count) {
        VEC_PUSH(&layout->trees, (struct tree){0});
    }
    for (size_t i = 0; i < model->clauses.count; i++) {
        layout_tree(layout, &layout->trees.items[i], model->clauses.items[i].root, NO_COLUMN);
    }
}

void tree_free(struct tree *tree)
{
    free(tree->nodes.items);
    free(tree->ends.items);
}

void layout_free(struct layout *layout)
{
    for (size_t i = 0; i < layout->trees.count; i++) {
        tree_free(&layout->trees.items[i]);
    }
    free(layout->trees.items);
    free(layout->slots.items);
    free(layout->stack.items);
    free(layout->by_code.items);
}

void tree_add_weights(struct tree *tree, float sign, float *by_row)
{
    struct node *nodes = tree->nodes.items;
    nodes[0].path = 0;
    for (size_t i = 1; i < tree->nodes.count; i++) {
        nodes[i].path = nodes[nodes[i].parent].path + sign * nodes[i].cell->weight.mean;
    }
    for (size_t row = 0; row < tree->ends.count; row++) {
        by_row[row] += (float)nodes[tree->ends.items[row]].path;
    }
}

static double best_step(const struct node *node, double above)
{
    return (node->sums.gradient - node->sums.curvature * above - node->precision * node->value) /
           (node->sums.curvature + node->precision);
}

static void take_step(struct node *node, double above, double step)
{
    node->value += step;
    node->path = above + step;
}

/* Going up, each node is maximised out, and leaves its parent a gradient and a curvature. Going
 * down, it takes its best step given its parent's. Node 0 is the base rate's. */
static void solve_forks(struct tree *tree)
{
    struct node *nodes = tree->nodes.items;
    for (struct node *node = nodes + tree->nodes.count - 1; node > nodes; node--) {
        double passed = node->precision / (node->precision + node->sums.curvature);
        nodes[node->parent].sums.gradient +=
            passed * (node->sums.gradient + node->sums.curvature * node->value);
        nodes[node->parent].sums.curvature += passed * node->sums.curvature;
    }
    nodes[0].path = 0;
    for (struct node *node = nodes; node < nodes + tree->nodes.count; node++) {
        double above = nodes[node->parent].path;
        take_step(node, above, best_step(node, above));
    }
}

/* The base rate takes the level, and the curve what is left. */
static void solve_curve(struct tree *tree)
{
    struct node *nodes = tree->nodes.items;
    size_t steps = tree->fork->curve->scale.steps;
    struct tally level = {0, nodes[0].precision};
    for (size_t i = 0; i <= steps; i++) {
        tally_add(&level, nodes[i].sums);
        level.gradient += i > 0 ? nodes[i].sums.curvature * nodes[i].value : 0;
    }
    double shift = nodes[0].path = level.gradient / level.curvature;
    nodes[0].value += shift;
    struct tally tallies[SCALE_MAX_STEPS];
    for (size_t i = 0; i < steps; i++) {
        struct tally sums = nodes[i + 1].sums;
        tallies[i] = (struct tally){sums.gradient + sums.curvature * (nodes[i + 1].value - shift),
                                    sums.curvature};
    }
    struct curve_belief belief;
    curve_solve(tree->fork->curve, tallies, &belief);
    for (size_t i = 1; i < tree->nodes.count; i++) {
        take_step(&nodes[i], shift,
                  i <= steps ? belief.means[i - 1] - nodes[i].value : best_step(&nodes[i], shift));
    }
}

/* Rows take turns among several sums, so that a run of one node does not wait on itself. */
static void sum_by_node(struct tree *tree, const float *gradients, const float *curvatures)
{
    enum { TURNS = 4 };
    struct tally *sums = mem_alloc(TURNS * tree->nodes.count, sizeof *sums);
    const uint32_t *ends = tree->ends.items;
    for (size_t row = 0; row < tree->ends.count; row++) {
        tally_add(&sums[(size_t)ends[row] * TURNS + row % TURNS],
                  (struct tally){gradients[row], curvatures[row]});
    }
    for (size_t i = 0; i < tree->nodes.count; i++) {
        tree->nodes.items[i].sums = (struct tally){0};
        for (size_t turn = 0; turn < TURNS; turn++) {
            tally_add(&tree->nodes.items[i].sums, sums[i * TURNS + turn]);
        }
    }
    free(sums);
}

void tree_step(struct tree *tree, float *gradients, const float *curvatures, float *moved)
{
    struct node *nodes = tree->nodes.items;
    const uint32_t *ends = tree->ends.items;
    sum_by_node(tree, gradients, curvatures);
    (tree_is_curve(tree) ? solve_curve : solve_forks)(tree);
    for (size_t row = 0; row < tree->ends.count; row++) {
        float shift = (float)nodes[ends[row]].path;
        gradients[row] -= curvatures[row] * shift;
        moved[row] += shift;
    }
}
