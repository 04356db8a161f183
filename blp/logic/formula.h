/* Closed first-order formulas, and their truth on a fragment: the facts among a few constants. */
#ifndef BLP_LOGIC_FORMULA_H
#define BLP_LOGIC_FORMULA_H

#include "base/error.h"
#include "blp/facts.h"

/* Those with two operands come first, from the loosest to the tightest. */
enum blp_connective {
    BLP_IFF,
    BLP_IMPLIES,
    BLP_OR,
    BLP_AND,
    BLP_NOT,
    BLP_FORALL,
    BLP_EXISTS,
    BLP_ATOM,
    BLP_SAME
};

struct blp_formula {
    enum blp_connective kind;
    const struct blp_formula *left, *right; /* a single operand is on the left */
    struct blp_atom atom;                   /* for BLP_SAME, the two sides */
    size_t variable;                        /* of a quantifier */
};

/* Quantifiers range over the fragment's `width` constants, and only facts among those count. */
bool blp_formula_holds(const struct blp_formula *formula, const struct blp_facts *facts,
                       const struct blp_term *fragment, size_t width);
/* The most atoms that one such evaluation can look at. */
double blp_formula_cost(const struct blp_formula *formula, size_t width);

#endif
