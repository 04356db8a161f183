/* From a support network to factors, through the combining rules.
 *
 * Variable n is node n; helper variables come after them. Clauses whose parents are all observed
 * are folded in closed form. Under noisy_or, average and max, the others join a chain of small
 * factors, so an atom may have any number of hidden parents. Under log_odds they share one table.
 */
#ifndef BLP_INFER_COMPILE_H
#define BLP_INFER_COMPILE_H

#include "blp/infer/factor.h"
#include "blp/infer/network.h"

enum blp_origin_kind {
    BLP_FAMILY,    /* a node given all its parents */
    BLP_DRAW,      /* one ground clause's own outcome given its parents */
    BLP_LEVEL,     /* under max, the step of the chain that takes in one ground clause */
    BLP_CONNECTOR, /* holds no table of the program */
};

struct blp_origin {
    enum blp_origin_kind kind;
    size_t node;
    size_t clause;   /* of a draw or a level */
    size_t variable; /* the outcome, of a draw */
};

/* Set the first four members and zero the rest. */
struct blp_compiler {
    const struct blp_network *network;
    struct blp_graph *graph;
    struct error *error;
    /* Gives every ground clause a draw or a place in a family, so that its use can be counted. */
    bool itemised;

    VEC(struct blp_origin) origins; /* by factor */
    VEC(size_t) owners;             /* the node of each variable */
};

bool blp_compile(struct blp_compiler *compiler);
void blp_compiler_free(struct blp_compiler *compiler);

/* The node's combiner. Under log_odds, `*base` is its first clause without a body, or BLP_NONE. */
struct blp_combiner blp_node_combiner(const struct blp_network *network, size_t node, size_t *base);

/* Folds the node's clauses, or only those without hidden parents, into a combining state, under the
 * graph's present outcomes. Counts them in `*folded`. */
bool blp_fold_clauses(struct blp_compiler *compiler, size_t node, bool only_observed, double *state,
                      size_t *folded);
/* NULL, with `*failed` set if that is an error, when the table has no row. */
const double *blp_clause_row(struct blp_compiler *compiler, size_t node, size_t clause,
                             bool *failed);

/* A factor over the hidden parents of `count` ground clauses from `first`, and over `more`, less
 * observed nodes. NULL if it is over the limit. */
struct blp_factor *blp_add_factor(struct blp_compiler *compiler, struct blp_origin origin,
                                  size_t first, size_t count, const size_t *more,
                                  size_t more_count);
/* Returns a new variable of `size` outcomes, for which messages blame the node. */
size_t blp_add_helper(struct blp_compiler *compiler, size_t node, size_t size);
void blp_complain_of_size(const struct blp_compiler *compiler, size_t node);

/* The chains, in chain.c. */
bool blp_chain_draws(struct blp_compiler *compiler, size_t node);
bool blp_chain_levels(struct blp_compiler *compiler, size_t node);

#endif
