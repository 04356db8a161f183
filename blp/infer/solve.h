/* Exact inference on a support network. */
#ifndef BLP_INFER_SOLVE_H
#define BLP_INFER_SOLVE_H

#include "blp/infer/compile.h"

struct blp_solution {
    struct blp_graph graph;
    struct blp_compiler compiler;
    double log_evidence; /* only when itemised */
};

enum blp_solve_mode {
    BLP_POSTERIOR_ONLY, /* prunes whatever is not connected to node 0 */
    BLP_ITEMISED,       /* also allows blp_solution_uses */
};

/* `posterior`, unless NULL, gets node 0's. The solution must not move; free it even on failure. */
bool blp_solve(struct blp_solution *solution, const struct blp_network *network, uint64_t max_cells,
               enum blp_solve_mode mode, double *posterior, struct error *error);
void blp_solution_free(struct blp_solution *solution);

/* With probability `weight`, given the evidence, a ground clause used a row and met an outcome. */
struct blp_use {
    size_t node, clause;
    const double *row;
    double weight;
    /* The clause's own draw, or the node's value. BLP_NONE if the row lost under max. */
    size_t outcome;
    const double *predicted; /* under log_odds, the node's distribution; else NULL */
};

typedef void blp_use_reader(void *context, const struct blp_use *use);

void blp_solution_uses(struct blp_solution *solution, blp_use_reader *read, void *context);

#endif
