/* The support network of a query: one node for each ground Bayesian atom that its proofs, and those
 * of the evidence, reach. */
#ifndef BLP_INFER_NETWORK_H
#define BLP_INFER_NETWORK_H

#include "base/buffer.h"
#include "blp/logic/prove.h"

#define BLP_NONE SIZE_MAX

/* A column of a ground clause. */
struct blp_parent {
    const struct blp_literal *literal;
    size_t node;           /* BLP_NONE unless it is Bayesian */
    struct blp_term value; /* of its subject; for a node, unknown unless it is observed */
};

struct blp_ground_clause {
    const struct blp_clause *clause;
    const struct blp_term *bindings;
    struct blp_parent *parents; /* one for each column */
};

struct blp_node {
    const struct blp_predicate *predicate;
    size_t observed;     /* an outcome, or BLP_NONE */
    size_t first, count; /* its ground clauses */
};

/* It borrows text from the program and the world. */
struct blp_network {
    struct arena arena;
    struct blp_atoms atoms; /* by node */
    VEC(struct blp_node) nodes;
    VEC(struct blp_ground_clause) clauses;
};

/* Node 0 is `query`, unless that is NULL. Evidence is every Bayesian atom that the world gives a
 * value, less the query itself if `hide_query`. Free the network even on failure. */
bool blp_network_build(struct blp_network *network, const struct blp_program *program,
                       struct blp_prover *prover, const struct blp_atom *query, bool hide_query);
void blp_network_free(struct blp_network *network);

static inline bool blp_is_hidden(const struct blp_network *network, size_t node)
{
    return node != BLP_NONE && network->nodes.items[node].observed == BLP_NONE;
}

bool blp_has_hidden_parent(const struct blp_network *network,
                           const struct blp_ground_clause *ground);
/* Fills in the columns' values, taking hidden parents from `outcomes`, which is by node. Returns
 * the row that they match, or BLP_NO_ROW. */
size_t blp_ground_row(const struct blp_network *network, const struct blp_ground_clause *ground,
                      const size_t *outcomes, struct blp_term *values);

/* Both append the atom, with its value unless that is hidden. */
void blp_print_node(struct buffer *out, const struct blp_network *network, size_t node);
void blp_print_parent(struct buffer *out, const struct blp_network *network,
                      const struct blp_ground_clause *ground, const struct blp_parent *parent);
/* Sets the error to BEFORE, the printed node, and AFTER. */
void blp_blame_node(const struct blp_network *network, size_t node, const char *before,
                    const char *after, enum error_code code, struct error *error);

#endif
