/* A Bayesian Logic Program: predicates, and Bayesian clauses with their tables.
 *
 * Build one by adding to it, then call blp_program_finish. From then on it does not change, and
 * any number of threads may read it. Everything that it points to lives in its arena. */
#ifndef BLP_PROGRAM_H
#define BLP_PROGRAM_H

#include "base/error.h"
#include "base/index.h"
#include "base/memory.h"
#include "blp/combine.h"
#include "blp/table.h"

/* Most columns in a table. */
enum { BLP_MAX_COLUMNS = 64 };

enum blp_predicate_kind {
    BLP_INPUT,    /* its value comes from the data, or is unknown */
    BLP_BAYESIAN, /* a random variable with clauses of its own */
};

struct blp_predicate {
    struct blp_term name;
    size_t arity;
    enum blp_predicate_kind kind;
    enum blp_combining_rule rule;
};

/* Where something was written, counted from 1; zero if it was not parsed. */
struct blp_place {
    size_t line, column;
};

/* head | body { table }, with one column for each body atom. The head is true or false. */
struct blp_clause {
    struct blp_atom head;
    const struct blp_atom *body;
    size_t body_count;
    const char *const *variables;
    size_t variable_count;
    struct blp_table table;
    struct blp_place place;
};

struct blp_program {
    struct arena arena;
    VEC(struct blp_predicate) predicates;
    struct index predicate_index;
    VEC(struct blp_clause) clauses;
    struct blp_term target; /* the unary predicate that a score asks about; unknown if none */
    double threshold;       /* a score at or above it is an alarm */
};

struct blp_program *blp_program_new(void);
void blp_program_free(struct blp_program *program);

/* NULL if there is none. Valid until the next declaration. */
struct blp_predicate *blp_program_find(const struct blp_program *program, struct blp_term name,
                                       size_t arity);
/* Finds the predicate, or adds it with this kind. */
struct blp_predicate *blp_program_declare(struct blp_program *program, struct blp_term name,
                                          size_t arity, enum blp_predicate_kind kind);

/* Checks the program and indexes its tables. A message starts with the clause's place. */
bool blp_program_finish(struct blp_program *program, struct error *error);

#endif
