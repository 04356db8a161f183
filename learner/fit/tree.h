/* A table as a tree of splits, grown best first and then pruned. Each leaf is a row. */
#ifndef LEARNER_FIT_TREE_H
#define LEARNER_FIT_TREE_H

#include "learner/fit/fitter.h"
#include "learner/fit/split.h"

enum { MOST_LEAVES = 32 };

struct node {
    size_t first, end; /* of the tree's points */
    double effect;     /* from the root's */
    double loss;
    struct split split;
    bool divides;       /* it has been split, and not pruned since */
    double price;       /* of that split, with its literal if it was the first to use one */
    size_t parent, yes; /* the other child comes next */
    bool merged;        /* a leaf that goes into the default row */
};

/* Zero-initialise, and free it with tree_free. */
struct tree {
    VEC(struct node) nodes;
    sample points;
    struct body body;
    double level; /* the root's shift of the points */
    double gain, cost;
};

/* How a tree may grow. */
struct growth {
    const uint32_t *columns;
    size_t column_count;
    struct body paid;  /* columns that cost nothing more */
    struct body taken; /* those that count towards `max_body` from the start */
    size_t max_body, max_leaves;
    double literal_price;
    double root_stiffness;
    double inflation;         /* 0 for each column's own */
    double doubt;             /* contrary examples that each leaf imagines, beyond the usual few */
    const struct split *seed; /* the root's split, or NULL for the best */
    unsigned patience;        /* splits that need not pay at once */
    bool (*allows)(void *context, const struct body *body); /* NULL if all are */
    void *context;
};

void tree_grow(struct tree *tree, struct fitter *fitter, const struct growth *growth,
               const struct point *points, size_t count);

/* Whether a row of the window reaches the node. */
bool tree_reaches(const struct tree *tree, size_t node, const struct window *window, uint32_t slot);

/* Adds its leaves to a clause whose body has its columns, each within the patterns of `box`. */
void tree_add_rows(const struct tree *tree, const struct window *window, struct blp_pattern *box,
                   double level, struct clause *clause);

/* As a whole table, in which the leaves that are much alike share a last row. */
struct draft tree_draft(struct tree *tree, const struct fitter *fitter);

void tree_free(struct tree *tree);

#endif
