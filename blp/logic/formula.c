#include "blp/logic/formula.h"

#include "blp/body.h"

struct setting {
    const struct blp_facts *facts;
    const struct blp_term *fragment;
    size_t width;
    struct blp_term bindings[BLP_MAX_VARIABLES];
};

static bool atom_holds(const struct blp_formula *formula, const struct setting *setting)
{
    struct blp_term args[BLP_MAX_ARITY] = {0};
    struct blp_atom atom = blp_atom_resolve(&formula->atom, setting->bindings, args);
    if (formula->kind == BLP_SAME) {
        return blp_term_equal(args[0], args[1]);
    }
    for (size_t i = 0; i < atom.arity; i++) {
        bool inside = formula->atom.args[i].kind == BLP_VARIABLE;
        for (size_t j = 0; !inside && j < setting->width; j++) {
            inside = blp_term_equal(args[i], setting->fragment[j]);
        }
        if (!inside) {
            return false;
        }
    }
    return blp_compare(blp_facts_value(setting->facts, &atom), BLP_BARE, (struct blp_term){0});
}

static bool holds(const struct blp_formula *formula, struct setting *setting)
{
    if (formula->kind >= BLP_ATOM) {
        return atom_holds(formula, setting);
    }
    if (formula->kind >= BLP_FORALL) {
        struct blp_term outer = setting->bindings[formula->variable];
        bool result = formula->kind == BLP_FORALL;
        for (size_t i = 0; i < setting->width && result == (formula->kind == BLP_FORALL); i++) {
            setting->bindings[formula->variable] = setting->fragment[i];
            result = holds(formula->left, setting);
        }
        setting->bindings[formula->variable] = outer;
        return result;
    }
    bool left = holds(formula->left, setting);
    switch (formula->kind) {
    case BLP_NOT:
        return !left;
    case BLP_AND:
        return left && holds(formula->right, setting);
    case BLP_IFF:
        return left == holds(formula->right, setting);
    default:
        return left == (formula->kind == BLP_OR) || holds(formula->right, setting);
    }
}

bool blp_formula_holds(const struct blp_formula *formula, const struct blp_facts *facts,
                       const struct blp_term *fragment, size_t width)
{
    return holds(formula, &(struct setting){facts, fragment, .width = width});
}

double blp_formula_cost(const struct blp_formula *formula, size_t width)
{
    if (formula == NULL || formula->kind >= BLP_ATOM) {
        return formula != NULL;
    }
    return (formula->kind >= BLP_FORALL ? (double)width : 1) *
           (blp_formula_cost(formula->left, width) + blp_formula_cost(formula->right, width));
}
