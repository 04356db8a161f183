/* Ground atoms with their values, indexed on every argument. An atom has one value. Facts are
 * visited in the order in which they were added, so results do not depend on hashing.
 *
 * Zero-initialise. Any number of threads may read a set that nobody is changing. */
#ifndef BLP_FACTS_H
#define BLP_FACTS_H

#include "base/index.h"
#include "base/memory.h"
#include "blp/term.h"

struct blp_stored_fact {
    struct blp_fact fact; /* its value is unknown once it is retracted */
    uint32_t *next;       /* in the chain of each argument, and last in its predicate's */
};

/* The facts of a predicate that share one argument, or all of them. */
struct blp_fact_chain {
    uint32_t first, last, length;
    uint32_t position;
};

struct blp_facts {
    struct arena arena;
    VEC(struct blp_stored_fact) stored;
    struct index atoms;
    VEC(struct blp_fact_chain) chains;
    struct index chain_index;
    VEC(uint32_t) predicates; /* the first fact of each, which may be retracted */
    size_t garbage;           /* facts retracted and values replaced */
};

/* Both copy what they keep, and return whether anything changed. */
bool blp_facts_assert(struct blp_facts *facts, const struct blp_fact *fact);
/* A fact with the value `true` retracts the atom whatever its value. */
bool blp_facts_retract(struct blp_facts *facts, const struct blp_fact *fact);
/* Asserts all of `more`. */
void blp_facts_include(struct blp_facts *facts, const struct blp_facts *more);
void blp_facts_free(struct blp_facts *facts);

static inline size_t blp_facts_count(const struct blp_facts *facts)
{
    return facts->atoms.count;
}

/* Unknown if the atom is not there. */
struct blp_term blp_facts_value(const struct blp_facts *facts, const struct blp_atom *atom);

struct blp_fact_cursor {
    const struct blp_facts *facts;
    uint32_t at, position;
};

/* The facts that may match `pattern`, whose free arguments are unknown: those of its predicate that
 * share its rarest known argument. */
struct blp_fact_cursor blp_facts_seek(const struct blp_facts *facts,
                                      const struct blp_atom *pattern);
/* NULL at the end. */
const struct blp_fact *blp_facts_next(struct blp_fact_cursor *cursor);

#endif
