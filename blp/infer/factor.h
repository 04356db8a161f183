/* Factors over discrete variables, and exact inference on them by variable elimination.
 * Entries are logarithms, so thousands of observations cannot underflow. */
#ifndef BLP_INFER_FACTOR_H
#define BLP_INFER_FACTOR_H

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

enum { BLP_MAX_SCOPE = 40 };

struct blp_scope {
    size_t count;
    size_t *variables; /* distinct; the last one varies fastest */
    size_t cells;
};

struct blp_factor {
    struct blp_scope scope;
    double *logs;
    double *posterior; /* of each cell, after blp_graph_calibrate; else NULL */
};

/* The factors that one variable's elimination multiplied, and the message that it left. */
struct blp_bucket {
    size_t variable;
    size_t *inputs;
    size_t input_count;
    size_t message;
};

/* Set `max_cells` and zero the rest. */
struct blp_graph {
    uint64_t max_cells; /* over all the tables that it makes */
    uint64_t cells;
    struct arena arena;
    VEC(size_t) sizes;    /* by variable */
    VEC(size_t) outcomes; /* scratch, by variable */
    VEC(size_t) turns;    /* scratch, by variable */
    VEC(struct blp_factor) factors;
    VEC(struct blp_bucket) buckets;
};

void blp_graph_free(struct blp_graph *graph);
size_t blp_graph_add_variable(struct blp_graph *graph, size_t size);
/* Adds a factor of ones over the distinct variables in the list. NULL if it is over the limit.
 * The pointer lasts until the next factor is added. */
struct blp_factor *blp_graph_add_factor(struct blp_graph *graph, const size_t *variables,
                                        size_t count);
/* Counts work against the limit. */
bool blp_graph_spend(struct blp_graph *graph, uint64_t cells);

/* Sets graph->outcomes to the assignment of one cell. */
void blp_graph_decode(struct blp_graph *graph, const struct blp_scope *scope, size_t cell);

/* Sums every variable out of the listed factors, and gives the logarithm of the total. `last`, if
 * it is not SIZE_MAX, goes last. On failure `*culprit` is the variable that went over the limit. */
bool blp_graph_eliminate(struct blp_graph *graph, const size_t *factors, size_t count, size_t last,
                         double *log_total, size_t *culprit);
/* The posterior of the variable that was eliminated last. */
void blp_graph_last_posterior(struct blp_graph *graph, double *posterior);
/* Passes back through every elimination so far, giving each factor its posterior. */
void blp_graph_calibrate(struct blp_graph *graph);

#endif
