/* Terms and atoms. The language has no function symbols, so a term is a constant or a variable.
 *
 * Terms are plain values that borrow their text. They compare by content, so terms from a program,
 * a situation and a knowledge base meet without a shared symbol table. */
#ifndef BLP_TERM_H
#define BLP_TERM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/arena.h"

/* A zeroed term is the unknown value. */
enum __attribute__((packed)) blp_term_kind { BLP_UNKNOWN, BLP_SYMBOL, BLP_NUMBER, BLP_VARIABLE };

/* One constant may name several things, such as vessel 1 and sender 1, each with a role of its own.
 * They are equal as terms, but their atoms differ. A constant in any role stands for them all,
 * except for a thing that has no name of its own. Roles are neither printed nor saved. */
enum { BLP_ANY_ROLE, BLP_NAMELESS = UINT16_MAX };

struct blp_term {
    enum blp_term_kind kind;
    uint16_t role;
    uint32_t hash; /* equal for equal constants */
    union {
        const char *text;
        double number;   /* finite */
        size_t variable; /* position among its clause's variables */
    };
};

struct blp_atom {
    struct blp_term name;
    const struct blp_term *args;
    size_t arity;
};

/* A ground atom and its value. `sent_by(c17, s4)` has the value `true`. */
struct blp_fact {
    struct blp_atom atom;
    struct blp_term value;
};

struct blp_term blp_symbol(const char *text);
struct blp_term blp_number(double number);
struct blp_term blp_boolean(bool truth);
struct blp_term blp_variable(size_t position);
/* For where a number is wanted: text such as '2000' gives its number, and any other term itself. */
struct blp_term blp_as_number(struct blp_term term);

static inline bool blp_term_equal(struct blp_term left, struct blp_term right)
{
    if (left.kind != right.kind || left.hash != right.hash) {
        return false;
    }
    switch (left.kind) {
    case BLP_SYMBOL:
        return left.text == right.text || strcmp(left.text, right.text) == 0;
    case BLP_NUMBER:
        return left.number == right.number;
    case BLP_VARIABLE:
        return left.variable == right.variable;
    default:
        return true;
    }
}

/* Whether their roles let two equal terms be the same thing. */
static inline bool blp_roles_agree(struct blp_term left, struct blp_term right)
{
    return left.role == right.role || ((left.role == BLP_ANY_ROLE || right.role == BLP_ANY_ROLE) &&
                                       left.role != BLP_NAMELESS && right.role != BLP_NAMELESS);
}

/* Whether an argument is one of several things of its name. */
static inline bool blp_atom_has_roles(const struct blp_atom *atom)
{
    bool found = false;
    for (size_t i = 0; i < atom->arity; i++) {
        found = found || (atom->args[i].role != BLP_ANY_ROLE && atom->args[i].role != BLP_NAMELESS);
    }
    return found;
}

/* A total order on constants, and on ground atoms: negative, zero or positive. */
int blp_term_compare(struct blp_term left, struct blp_term right);
int blp_atom_compare(const struct blp_atom *left, const struct blp_atom *right);

bool blp_atom_equal(const struct blp_atom *left, const struct blp_atom *right);
uint32_t blp_atom_hash(const struct blp_atom *atom);

/* A copy whose text lives in `arena`. */
struct blp_term blp_term_copy(struct arena *arena, struct blp_term term);

/* With its text composed, as base/unicode.h does it. */
struct blp_term blp_term_compose(struct arena *arena, struct blp_term term);

/* A measure is an input that blpd itself supplies, written @name. Inside, its name starts with a
 * byte that no user's text can have. */
#define BLP_MEASURE_SIGN "\xff"

static inline bool blp_is_measure(struct blp_term name)
{
    return name.kind == BLP_SYMBOL && name.text[0] == BLP_MEASURE_SIGN[0];
}

#endif
