/* Remembered answers to calls. Private to blp/logic/. */
#ifndef BLP_LOGIC_TABLING_H
#define BLP_LOGIC_TABLING_H

#include "blp/logic/prove.h"

/* The atoms that a predicate's clauses prove and that match `goal`. The set is complete unless the
 * caller is part of the same recursion, in which case it will be run again as the set grows. */
const struct blp_atoms *blp_answers(struct blp_prover *prover,
                                    const struct blp_predicate *predicate,
                                    const struct blp_atom *goal);
void blp_tables_free(struct blp_prover *prover);

#endif
