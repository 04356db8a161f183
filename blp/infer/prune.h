/* From all the ground clauses that a query met to its support network. */
#ifndef BLP_INFER_PRUNE_H
#define BLP_INFER_PRUNE_H

#include "blp/infer/network.h"

/* Keeps the ground clauses that exist and that the first `roots` nodes depend on. Fails if those
 * form a cycle. It takes linear time. */
bool blp_network_prune(struct blp_network *network, size_t roots, struct error *error);

#endif
