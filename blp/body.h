/* The body of a clause or rule: literals, which test or bind its variables. */
#ifndef BLP_BODY_H
#define BLP_BODY_H

#include "blp/function.h"
#include "blp/term.h"

/* Sets of literals and of variables are bit masks. */
enum { BLP_MAX_LITERALS = 64, BLP_MAX_VARIABLES = 64, BLP_MAX_ARITY = 32 };

/* Where something was written, counted from 1; zero if it was not parsed. */
struct blp_place {
    size_t line, column;
};

enum blp_comparison {
    BLP_BARE, /* no comparison: an atom must be true, and a column takes the value itself */
    BLP_EQUAL,
    BLP_UNEQUAL,
    BLP_LESS,
    BLP_AT_MOST,
    BLP_GREATER,
    BLP_AT_LEAST,
};

/* A count is of the distinct tuples that a body yields, and a sum or a mean is over all its
 * solutions. With none, all but count and sum are unknown; so is `the` with more than one. */
enum blp_aggregate_kind { BLP_COUNT, BLP_MIN, BLP_MAX_OF, BLP_THE, BLP_SUM, BLP_MEAN };

enum blp_subject { BLP_OF_ATOM, BLP_OF_TERM, BLP_OF_AGGREGATE };

struct blp_body {
    struct blp_literal *literals;
    size_t count;
};

struct blp_aggregate {
    enum blp_aggregate_kind kind;
    const struct blp_term *tuple;
    size_t width;
    struct blp_body body;
};

/* [not] SUBJECT [COMPARISON right] */
struct blp_literal {
    bool negated;
    enum blp_subject subject;
    union {
        struct blp_atom atom;
        struct blp_term term;
        struct blp_aggregate aggregate;
    };
    enum blp_comparison comparison;
    struct blp_term right;
    struct blp_place place;

    /* Set when the program is finished. */
    const struct blp_predicate *predicate; /* NULL if the program says nothing of it */
    bool is_column;                        /* it has a column in the table, and filters nothing */
    uint64_t needs;                        /* variables that must be bound before it */
    uint64_t binds;                        /* variables that are bound after it */
    enum blp_function function;
    struct blp_term
        owner; /* of the fields that its function names: the head's first argument, if any */
};

/* As programs spell them, by value. Both end in NULL. */
extern const char *const BLP_COMPARISON_NAMES[];
extern const char *const BLP_AGGREGATE_NAMES[];

/* Unknown compares with nothing, and only numbers have an order, even if they are in quotes. */
bool blp_compare(struct blp_term left, enum blp_comparison comparison, struct blp_term right);

uint64_t blp_terms_variables(const struct blp_term *terms, size_t count);

/* The term, or its variable's binding, which is unknown while the variable is free. */
static inline struct blp_term blp_resolve(struct blp_term term, const struct blp_term *bindings)
{
    return term.kind == BLP_VARIABLE ? bindings[term.variable] : term;
}

/* The atom under the bindings, with its arguments in `args`. */
struct blp_atom blp_atom_resolve(const struct blp_atom *atom, const struct blp_term *bindings,
                                 struct blp_term *args);
/* Binds free variables so that the terms equal `values`, skipping unknown values, and adds them to
 * `bound`. False if they cannot. */
bool blp_unify(const struct blp_term *terms, const struct blp_term *values, size_t count,
               struct blp_term *bindings, uint64_t *bound);

#endif
