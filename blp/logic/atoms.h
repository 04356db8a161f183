/* A numbered set of atoms, whose arguments may be unknown. It copies the arguments but borrows
 * their text. Zero-initialise. */
#ifndef BLP_LOGIC_ATOMS_H
#define BLP_LOGIC_ATOMS_H

#include "base/index.h"
#include "base/memory.h"
#include "blp/term.h"

struct blp_atoms {
    VEC(struct blp_atom) list;
    struct index index;
};

/* Returns the atom's number, which is the old count if it is new. */
size_t blp_atoms_add(struct blp_atoms *atoms, const struct blp_atom *atom, struct arena *arena);
void blp_atoms_free(struct blp_atoms *atoms);

#endif
