/* The measures that the engine computes by itself, from values or from fields: @ratio(X, Y),
 * @ratio(declared, weighed) and @before(route, a, b). */
#ifndef BLP_FUNCTION_H
#define BLP_FUNCTION_H

#include "base/arena.h"
#include "blp/term.h"

/* @item(Owner, key, Place) = Member gives the order of a list, from place 1. */
#define BLP_ITEM BLP_MEASURE_SIGN "item"

enum blp_function {
    BLP_NO_FUNCTION,
    BLP_FUNCTION_DIFFERENCE,
    BLP_FUNCTION_RATIO,
    BLP_FUNCTION_PRODUCT,
    BLP_FUNCTION_SAME,
    BLP_FUNCTION_PAIR,
    BLP_FUNCTION_BEFORE,
};

/* What stands between the two codes of a pair. */
#define BLP_PAIR_JOINT " & "

/* BLP_NO_FUNCTION unless it has the name of one, and arguments that it can take. */
enum blp_function blp_function_of(const struct blp_atom *atom);

bool blp_is_item(const struct blp_atom *atom);

/* For those of two values. Any text is put in `arena`. */
struct blp_term blp_function_apply(enum blp_function function, struct blp_term left,
                                   struct blp_term right, struct arena *arena);

/* A result of arithmetic, rounded so that 8.7 - 0.1 is 8.6, as a threshold would have it. Unknown
 * if it is too large or no number. */
struct blp_term blp_computed_number(double number);

#endif
