/* Which cell each of some rows of the window ends in, for each clause, so that many passes over the
 * rows need no splits. It lasts until the model's forks change. Zero-initialise. */
#ifndef LEARNER_SEARCH_LAYOUT_H
#define LEARNER_SEARCH_LAYOUT_H

#include "learner/model/model.h"

/* A cell, after its parent. A tree's node 0 stands for rows that match no cell. */
struct node {
    struct cell *cell;
    uint32_t parent;
    double precision; /* of the cell's prior */
    double value;     /* free for the caller: a weight, or a change of one */
    /* Of a solution. */
    struct tally sums;
    double path;
};

struct tree {
    VEC(struct node) nodes;
    struct fork *fork;  /* at the top, or NULL */
    VEC(uint32_t) ends; /* by row */
};

static inline bool tree_is_curve(const struct tree *tree)
{
    return tree->fork != NULL && tree->fork->curve != NULL;
}

struct layout {
    const struct window *window;
    VEC(uint32_t) slots;
    VEC(struct tree) trees;
    VEC(uint32_t) stack;   /* scratch: rows on their way down */
    VEC(uint32_t) by_code; /* scratch; all zero between calls */
    double work;           /* visits to a row, for the caller to reset */
};

/* After layout_model, lays out the same rows for one more tree. A fork on the column `without`
 * gives way to its heaviest branch. */
void layout_tree(struct layout *layout, struct tree *tree, struct fork *root, uint32_t without);
/* Lays out the rows in `slots` for each clause, into `trees`. */
void layout_model(struct layout *layout, const struct model *model, const struct window *window);
void layout_free(struct layout *layout);
void tree_free(struct tree *tree);

/* Adds to each row `sign` times the sum of the cells' weights on its way. */
void tree_add_weights(struct tree *tree, float sign, float *by_row);

/* Passes of tree_step over all the trees, which leave the weights near their best. */
enum { SWEEPS = 3 };

/* One exact Newton step for a tree. It maximises, over the steps d of its nodes,
 *     sum over rows of (gradient * s - curvature * s^2 / 2) - sum of precision * (value + d)^2 / 2,
 * where s sums the steps on a row's way. Adds the steps to the values and s to `moved`, and brings
 * the gradients up to date. A curve has its own prior in place of the nodes' precisions. */
void tree_step(struct tree *tree, float *gradients, const float *curvatures, float *moved);

/* The branch that most rows took, or NULL. */
struct cell *fork_heaviest_branch(const struct fork *fork);

#endif
