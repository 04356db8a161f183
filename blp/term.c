#include "blp/term.h"

#include <math.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/unicode.h"

struct blp_term blp_symbol(const char *text)
{
    uint32_t hash = (uint32_t)hash_bytes(text, strlen(text));
    return (struct blp_term){.kind = BLP_SYMBOL, .hash = hash, .text = text};
}

struct blp_term blp_number(double number)
{
    number += 0.0; /* -0 equals 0, so it must hash alike */
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    uint32_t hash = (uint32_t)hash_mix(bits + 1);
    return (struct blp_term){.kind = BLP_NUMBER, .hash = hash, .number = number};
}

struct blp_term blp_boolean(bool truth)
{
    return blp_symbol(truth ? "true" : "false");
}

struct blp_term blp_variable(size_t position)
{
    return (struct blp_term){.kind = BLP_VARIABLE, .variable = position};
}

struct blp_term blp_as_number(struct blp_term term)
{
    double number = 0;
    return term.kind == BLP_SYMBOL && number_parse(term.text, &number) && isfinite(number)
               ? blp_number(number)
               : term;
}

struct blp_term blp_term_copy(struct arena *arena, struct blp_term term)
{
    if (term.kind == BLP_SYMBOL) {
        term.text = arena_text(arena, term.text, strlen(term.text));
    }
    return term;
}

struct blp_term blp_term_compose(struct arena *arena, struct blp_term term)
{
    if (term.kind != BLP_SYMBOL) {
        return term;
    }
    const char *text = unicode_compose(term.text, arena);
    return text != term.text ? blp_symbol(text) : term;
}

int blp_term_compare(struct blp_term left, struct blp_term right)
{
    if (left.kind != right.kind) {
        return left.kind < right.kind ? -1 : 1;
    }
    if (left.kind == BLP_NUMBER) {
        return (left.number > right.number) - (left.number < right.number);
    }
    return left.kind == BLP_SYMBOL ? strcmp(left.text, right.text) : 0;
}

int blp_atom_compare(const struct blp_atom *left, const struct blp_atom *right)
{
    int order = blp_term_compare(left->name, right->name);
    if (order == 0 && left->arity != right->arity) {
        return left->arity < right->arity ? -1 : 1;
    }
    for (size_t i = 0; order == 0 && i < left->arity; i++) {
        order = blp_term_compare(left->args[i], right->args[i]);
    }
    return order;
}

bool blp_atom_equal(const struct blp_atom *left, const struct blp_atom *right)
{
    bool equal = left->arity == right->arity && blp_term_equal(left->name, right->name);
    for (size_t i = 0; equal && i < left->arity; i++) {
        equal = blp_term_equal(left->args[i], right->args[i]) &&
                left->args[i].role == right->args[i].role;
    }
    return equal;
}

uint32_t blp_atom_hash(const struct blp_atom *atom)
{
    uint64_t hash = atom->name.hash;
    for (size_t i = 0; i < atom->arity; i++) {
        hash =
            hash * 0x9e3779b97f4a7c15U + atom->args[i].hash + ((uint64_t)atom->args[i].role << 32);
    }
    return (uint32_t)hash_mix(hash);
}
