/* A good order of elimination: greedily, the variable that adds the fewest edges between its
 * neighbours, and among those the one with the smallest table. */
#ifndef BLP_INFER_ORDER_H
#define BLP_INFER_ORDER_H

#include "blp/infer/factor.h"

typedef VEC(size_t) blp_order;

/* Appends the variables of the listed factors, with `last` at the end if it is among them. */
void blp_order_choose(const struct blp_graph *graph, const size_t *factors, size_t count,
                      size_t last, blp_order *order);

#endif
