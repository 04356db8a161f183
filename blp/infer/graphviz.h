/* A support network in Graphviz's language. */
#ifndef BLP_INFER_GRAPHVIZ_H
#define BLP_INFER_GRAPHVIZ_H

#include "blp/infer/network.h"

/* Observed atoms are filled, inputs are boxes, and node 0 has a double outline. */
void blp_print_graphviz(struct buffer *out, const struct blp_network *network);

#endif
