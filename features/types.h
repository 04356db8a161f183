/* The types that a program expects in a situation's data, so that a sender can be told when a field
 * has changed its type and no longer counts as it did. */
#ifndef FEATURES_TYPES_H
#define FEATURES_TYPES_H

#include "blp/program.h"
#include "situation/situation.h"

enum {
    TYPE_UNKNOWN = 1 << BLP_UNKNOWN,
    TYPE_TEXT = 1 << BLP_SYMBOL,
    TYPE_NUMBER = 1 << BLP_NUMBER,
    TYPE_NESTED = TYPE_NUMBER << 1, /* an object or an array */
};

/* A tree in the shape of the data, which borrows its keys from the program. */
struct expected_type {
    const char *key;
    unsigned types;
    bool holds_numbers; /* as an array */
    VEC(struct expected_type) members;
};

struct expected_type types_expected(const struct blp_program *program);
void types_free(struct expected_type *expected);

/* Of a top-level field. They always include TYPE_UNKNOWN. */
unsigned types_of_field(const struct expected_type *expected, const char *name);

enum { MOST_TYPE_WARNINGS = 8 };

struct type_warnings {
    char **items;
    size_t count;
};

/* A sentence for each field that has another type, in `arena`. */
struct type_warnings types_check(const struct expected_type *expected,
                                 const struct situation *situation, struct arena *arena);

#endif
