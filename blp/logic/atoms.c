#include "blp/logic/atoms.h"

size_t blp_atoms_add(struct blp_atoms *atoms, const struct blp_atom *atom, struct arena *arena)
{
    uint32_t hash = blp_atom_hash(atom);
    struct index_cursor cursor = index_find(&atoms->index, hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (blp_atom_equal(&atoms->list.items[at], atom)) {
            return at;
        }
    }
    struct blp_atom copy = *atom;
    copy.args = arena_copy(arena, atom->args, atom->arity, sizeof *atom->args);
    index_add(&atoms->index, hash, atoms->list.count);
    VEC_PUSH(&atoms->list, copy);
    return atoms->list.count - 1;
}

void blp_atoms_free(struct blp_atoms *atoms)
{
    free(atoms->list.items);
    index_free(&atoms->index);
    *atoms = (struct blp_atoms){0};
}
