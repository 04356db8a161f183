#include "situation/entities.h"

#include "situation/view.h"

static void gather_objects(const struct datum *datum, bool is_root, entities *found)
{
    const struct datum *id =
        datum->kind == DATUM_OBJECT && !is_root ? datum_find(datum, "id") : NULL;
    if (id != NULL && id->kind == DATUM_VALUE) {
        VEC_PUSH(found, view_entity(id->value));
    }
    for (size_t i = 0; datum->kind != DATUM_VALUE && i < datum->count; i++) {
        if (datum->items[i].kind != DATUM_VALUE) {
            gather_objects(&datum->items[i], false, found);
        }
    }
}

static int compare_terms(const void *left, const void *right)
{
    return blp_term_compare(*(const struct blp_term *)left, *(const struct blp_term *)right);
}

entities entities_of(const struct situation *situation)
{
    entities found = {0};
    gather_objects(&situation->data, true, &found);
    for (size_t i = 0; i < situation->fact_count; i++) {
        const struct blp_atom *atom = &situation->facts[i].atom;
        if (atom->arity == 2 && view_is_self(atom->args[0], view_self(situation)) &&
            atom->args[1].kind == BLP_SYMBOL) {
            VEC_PUSH(&found, atom->args[1]);
        }
    }
    VEC_SORT(&found, compare_terms);
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (kept == 0 || !blp_term_equal(found.items[kept - 1], found.items[i])) {
            found.items[kept++] = found.items[i];
        }
    }
    found.count = kept;
    return found;
}
