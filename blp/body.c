#include "blp/body.h"

const char *const BLP_COMPARISON_NAMES[] = {"", "=", "!=", "<", "<=", ">", ">=", NULL};
const char *const BLP_AGGREGATE_NAMES[] = {"count", "min", "max", "the", "sum", "mean", NULL};

bool blp_compare(struct blp_term left, enum blp_comparison comparison, struct blp_term right)
{
    if (left.kind == BLP_UNKNOWN) {
        return false;
    }
    if (comparison == BLP_BARE) {
        return left.kind == BLP_SYMBOL && strcmp(left.text, "true") == 0;
    }
    if (comparison == BLP_EQUAL || comparison == BLP_UNEQUAL) {
        return blp_term_equal(left, right) == (comparison == BLP_EQUAL);
    }
    left = blp_as_number(left);
    right = blp_as_number(right);
    if (left.kind != BLP_NUMBER || right.kind != BLP_NUMBER) {
        return false;
    }
    if (left.number == right.number) {
        return comparison == BLP_AT_MOST || comparison == BLP_AT_LEAST;
    }
    return (left.number < right.number) == (comparison == BLP_LESS || comparison == BLP_AT_MOST);
}

uint64_t blp_terms_variables(const struct blp_term *terms, size_t count)
{
    uint64_t variables = 0;
    for (size_t i = 0; i < count; i++) {
        variables |= terms[i].kind == BLP_VARIABLE ? UINT64_C(1) << terms[i].variable : 0;
    }
    return variables;
}

struct blp_atom blp_atom_resolve(const struct blp_atom *atom, const struct blp_term *bindings,
                                 struct blp_term *args)
{
    for (size_t i = 0; i < atom->arity; i++) {
        args[i] = blp_resolve(atom->args[i], bindings);
    }
    return (struct blp_atom){atom->name, args, atom->arity};
}

bool blp_unify(const struct blp_term *terms, const struct blp_term *values, size_t count,
               struct blp_term *bindings, uint64_t *bound)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind == BLP_UNKNOWN) {
            continue;
        }
        struct blp_term known = blp_resolve(terms[i], bindings);
        if (known.kind == BLP_UNKNOWN) {
            bindings[terms[i].variable] = values[i];
            *bound |= UINT64_C(1) << terms[i].variable;
        } else if (!blp_term_equal(known, values[i])) {
            return false;
        }
    }
    return true;
}
