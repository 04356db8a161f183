/* Ground atoms with their values, indexed on every argument. An atom has one value.
 *
 * Facts are visited in the order in which they were added, and a retracted one leaves no trace that
 * a reader can see. So two sets with the same facts in the same order behave alike.
 *
 * Zero-initialise. Any number of threads may read a set that nobody is changing. */
#ifndef BLP_FACTS_H
#define BLP_FACTS_H

#include "base/index.h"
#include "base/memory.h"
#include "base/pages.h"
#include "blp/term.h"

struct blp_facts {
    struct pages chains, links, predicates;
    /* These only grow, so a set shares them with its older states. */
    struct blp_fact_text *text;
    struct blp_chain_index *index;
    size_t count;
    size_t garbage; /* facts retracted and values replaced */
    bool has_roles; /* some fact has had one, as blp_atom_has_roles tells */
};

/* Both copy what they keep, return whether anything changed, and take amortised logarithmic time.
 * A fact with the value `true` retracts the atom whatever its value. */
bool blp_facts_assert(struct blp_facts *facts, const struct blp_fact *fact);
bool blp_facts_retract(struct blp_facts *facts, const struct blp_fact *fact);
/* Asserts all of `more`. */
void blp_facts_include(struct blp_facts *facts, const struct blp_facts *more);

/* A copy, in constant time. One of the two may go on changing, while other threads read and free
 * the other. That one must never change again. */
struct blp_facts blp_facts_share(const struct blp_facts *facts);
void blp_facts_free(struct blp_facts *facts);

static inline size_t blp_facts_count(const struct blp_facts *facts)
{
    return facts->count;
}

/* Unknown if the atom is not there. */
struct blp_term blp_facts_value(const struct blp_facts *facts, const struct blp_atom *atom);

struct blp_fact_cursor {
    const struct blp_facts *facts;
    uint32_t at;
};

/* The facts that may match `pattern`, whose free arguments are unknown: those of its predicate that
 * share its rarest known argument. */
struct blp_fact_cursor blp_facts_seek(const struct blp_facts *facts,
                                      const struct blp_atom *pattern);
/* NULL at the end. */
const struct blp_fact *blp_facts_next(struct blp_fact_cursor *cursor);

/* Visits every fact, from an `*at` of zero. NULL at the end. */
const struct blp_fact *blp_facts_each(const struct blp_facts *facts, size_t *at);

/* Whether any fact has the atom's predicate. */
bool blp_facts_mention(const struct blp_facts *facts, const struct blp_atom *atom);

typedef VEC(struct blp_atom) blp_atom_list;

/* The oldest atom of each predicate, oldest first. The caller frees the list's items. */
blp_atom_list blp_facts_predicates(const struct blp_facts *facts);

#endif
