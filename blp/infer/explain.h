/* Why node 0 has the posterior that it has. */
#ifndef BLP_INFER_EXPLAIN_H
#define BLP_INFER_EXPLAIN_H

#include "blp/infer/query.h"
#include "blp/infer/solve.h"

/* Fills the answer's reasons. Under log_odds with observed parents, their shares add up to its
 * log-odds. */
bool blp_find_reasons(const struct blp_network *network, uint64_t max_cells,
                      struct blp_answer *answer, struct error *error);

#endif
