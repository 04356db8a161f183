/* A Bayesian Logic Program: facts, logical rules, and Bayesian clauses with their tables.
 *
 * Build one by adding to it, then call blp_program_finish. From then on any number of threads may
 * read it. Everything that it points to lives in its arena. */
#ifndef BLP_PROGRAM_H
#define BLP_PROGRAM_H

#include "base/error.h"
#include "blp/body.h"
#include "blp/combine.h"
#include "blp/facts.h"
#include "blp/table.h"

enum { BLP_MAX_COLUMNS = BLP_MAX_LITERALS, BLP_MAX_OUTCOMES = 256 };

#define BLP_DEFAULT_THRESHOLD 0.5

enum blp_predicate_kind {
    BLP_LOGICAL,  /* true if it can be proved, and otherwise false */
    BLP_INPUT,    /* its value comes from the data, or is unknown */
    BLP_BAYESIAN, /* a random variable with clauses of its own */
};

struct blp_predicate {
    struct blp_term name;
    size_t arity;
    enum blp_predicate_kind kind;
    enum blp_combining_rule rule;
    const struct blp_term *domain; /* NULL means false and true */
    size_t outcomes;
    struct blp_place place;

    /* Set when the program is finished. */
    VEC(const struct blp_clause *) clauses;
    size_t component; /* predicates that depend on each other share one */
    bool enumerable;  /* its clauses yield ground heads, whatever is asked */
    bool has_parents; /* some clause has a Bayesian atom in its body */
};

/* `head :- body.` or `head | body { table }.` */
struct blp_clause {
    struct blp_atom head;
    struct blp_body body;
    const char *const *variables;
    size_t variable_count;
    bool bayesian;
    bool pinned; /* the learner must leave it as it is */
    struct blp_table table;
    struct blp_place place;
    const struct blp_program *program; /* set when that is finished */
};

struct blp_program {
    struct arena arena;
    VEC(struct blp_predicate) predicates;
    struct index predicate_index;
    VEC(struct blp_clause) clauses;
    struct blp_facts facts;
    blp_atom_list dynamic;  /* predicates whose facts come from elsewhere; they have no `args` */
    struct blp_term target; /* the predicate that a score asks about; unknown if none */
    size_t target_arity;
    double threshold; /* a score at or above it is an alarm */
};

struct blp_program *blp_program_new(void);
void blp_program_free(struct blp_program *program);

/* NULL if there is none. Valid until the next declaration. */
struct blp_predicate *blp_program_find(const struct blp_program *program, struct blp_term name,
                                       size_t arity);
/* Finds the predicate, or adds it with this kind. */
struct blp_predicate *blp_program_declare(struct blp_program *program, struct blp_term name,
                                          size_t arity, enum blp_predicate_kind kind);

/* Checks the program and prepares it for queries. Call it again after any change. A message starts
 * with LINE:COLUMN. */
bool blp_program_finish(struct blp_program *program, struct error *error);

/* The value of one outcome, and the outcome of a value or SIZE_MAX. */
struct blp_term blp_outcome_value(const struct blp_predicate *predicate, size_t outcome);
size_t blp_outcome_of(const struct blp_predicate *predicate, struct blp_term value);
struct blp_combiner blp_combiner_for(const struct blp_predicate *predicate);

static inline bool blp_is_random(const struct blp_literal *literal)
{
    return literal->predicate != NULL && literal->predicate->kind == BLP_BAYESIAN;
}

/* Fails with a message that starts "LINE:COLUMN: ". */
#define BLP_FAIL_AT(error, place, ...)                 \
    (error_set(error, ERROR_BAD_PROGRAM, __VA_ARGS__), \
     FAIL_AT(error, "%zu:%zu", (place).line, (place).column))

#endif
