#include "blp/function.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

enum { SIGNIFICANT_DIGITS = 11 };

enum blp_function blp_function_of(const struct blp_atom *atom)
{
    static const char *const NAMES[] = {"difference", "ratio",  "product", "same",
                                        "pair",       "before", NULL};
    int at = blp_is_measure(atom->name) ? text_find(NAMES, atom->name.text + 1) : -1;
    enum blp_function function = (enum blp_function)(at + 1);
    bool fits = function == BLP_FUNCTION_BEFORE
                    ? atom->arity == 3 && atom->args[0].kind == BLP_SYMBOL
                    : atom->arity == 2;
    return fits ? function : BLP_NO_FUNCTION;
}

bool blp_is_item(const struct blp_atom *atom)
{
    return atom->arity == 3 && strcmp(atom->name.text, BLP_ITEM) == 0;
}

struct blp_term blp_computed_number(double number)
{
    if (!(fabs(number) < 1e300)) {
        return (struct blp_term){0};
    }
    return blp_number(
        fabs(number) > 1e-9 && fabs(number) < 1e11
            ? number_round(number, SIGNIFICANT_DIGITS - 1 - (int)(ilogb(number) * M_LN2 / M_LN10))
            : number);
}

static struct blp_term join_names(const char *left, const char *right, struct arena *arena)
{
    char *text = arena_alloc(arena, strlen(left) + sizeof BLP_PAIR_JOINT + strlen(right), 1);
    stpcpy(stpcpy(stpcpy(text, left), BLP_PAIR_JOINT), right);
    return blp_symbol(text);
}

struct blp_term blp_function_apply(enum blp_function function, struct blp_term left,
                                   struct blp_term right, struct arena *arena)
{
    if (function == BLP_FUNCTION_SAME && left.kind != BLP_UNKNOWN && right.kind != BLP_UNKNOWN) {
        return blp_boolean(blp_term_equal(left, right));
    }
    if (function == BLP_FUNCTION_PAIR && left.kind == BLP_SYMBOL && right.kind == BLP_SYMBOL) {
        return join_names(left.text, right.text, arena);
    }
    left = blp_as_number(left);
    right = blp_as_number(right);
    if (function >= BLP_FUNCTION_SAME || left.kind != BLP_NUMBER || right.kind != BLP_NUMBER) {
        return (struct blp_term){0};
    }
    return blp_computed_number(function == BLP_FUNCTION_DIFFERENCE ? left.number - right.number
                               : function == BLP_FUNCTION_RATIO    ? left.number / right.number
                                                                   : left.number * right.number);
}
