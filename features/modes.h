/* Mode declarations, which restrict the search: `bond(+drug, +atom, -atom, #type).` allows bond
 * with its + arguments bound, a new variable for -, and a constant for #. The type `num` is a
 * number. */
#ifndef FEATURES_MODES_H
#define FEATURES_MODES_H

#include "base/error.h"
#include "base/memory.h"
#include "blp/term.h"

struct mode {
    char *name;
    size_t arity;
    uint64_t inputs, constants, numbers; /* by position */
};

/* Zero-initialise for no restriction. */
typedef VEC(struct mode) modes;

/* Messages start with the line. */
bool modes_parse(modes *list, const char *text, struct error *error);
void modes_free(modes *list);

/* A mode for the atom whose inputs are among `bound`, or NULL. */
const struct mode *modes_find(const modes *list, const struct blp_atom *atom, uint64_t bound);

#endif
