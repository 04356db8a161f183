/* Closed first-order formulas, and their truth on a fragment: the facts among a few constants.
 *
 *     forall X, Y: friends(X, Y) and smokes(X) -> smokes(Y)
 *
 * From the tightest: not, and, or, ->, <->. A quantifier reaches as far right as it can. */
#ifndef BLP_LOGIC_FORMULA_H
#define BLP_LOGIC_FORMULA_H

#include "base/error.h"
#include "blp/logic/facts.h"

struct blp_formula;

/* It lives in `arena`. NULL, with LINE:COLUMN in the message, if it is malformed or not closed. */
const struct blp_formula *blp_parse_formula(const char *text, struct arena *arena,
                                            struct error *error);

/* Whether it holds when the quantifiers range over the fragment, and only facts within that count.
 */
bool blp_formula_holds(const struct blp_formula *formula, const struct blp_facts *facts,
                       const struct blp_term *fragment, size_t width);
/* The most atoms that one such evaluation can look at. */
double blp_formula_cost(const struct blp_formula *formula, size_t width);

#endif
