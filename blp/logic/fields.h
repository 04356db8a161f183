/* Functions of fields, which are found among the facts by a path such as vessel.owner.country.
 * Private to the files beside it. */
#ifndef BLP_LOGIC_FIELDS_H
#define BLP_LOGIC_FIELDS_H

#include "blp/logic/prove.h"

/* For a literal that has a function, and whose variables are bound. Any text is the prover's. */
struct blp_term blp_function_value(struct blp_prover *prover, const struct blp_literal *literal,
                                   struct blp_term *bindings);

#endif
