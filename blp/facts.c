#include "blp/facts.h"

#include <assert.h>

#include "base/hash.h"

#define NONE UINT32_MAX

static uint32_t find_atom(const struct blp_facts *facts, const struct blp_atom *atom)
{
    struct index_cursor cursor = index_find(&facts->atoms, blp_atom_hash(atom));
    for (uint32_t at; index_next(&cursor, &at);) {
        if (blp_atom_equal(&facts->stored.items[at].fact.atom, atom)) {
            return at;
        }
    }
    return NONE;
}

static uint32_t chain_hash(const struct blp_atom *atom, size_t position)
{
    uint64_t argument = position < atom->arity ? atom->args[position].hash : 0;
    return (uint32_t)hash_mix((argument << 32 | atom->name.hash) + position * 64 + atom->arity);
}

static struct blp_fact_chain *find_chain(const struct blp_facts *facts, const struct blp_atom *atom,
                                         size_t position)
{
    struct index_cursor cursor = index_find(&facts->chain_index, chain_hash(atom, position));
    for (uint32_t at; index_next(&cursor, &at);) {
        struct blp_fact_chain *chain = &facts->chains.items[at];
        const struct blp_atom *first = &facts->stored.items[chain->first].fact.atom;
        if (chain->position == position && first->arity == atom->arity &&
            blp_term_equal(first->name, atom->name) &&
            (position == atom->arity ||
             blp_term_equal(first->args[position], atom->args[position]))) {
            return chain;
        }
    }
    return NULL;
}

/* Links the newest fact into one chain. Returns the chain's first atom, whose text it can share. */
static const struct blp_atom *link_newest(struct blp_facts *facts, size_t position)
{
    uint32_t at = (uint32_t)facts->stored.count - 1;
    const struct blp_atom *atom = &facts->stored.items[at].fact.atom;
    struct blp_fact_chain *chain = find_chain(facts, atom, position);
    facts->stored.items[at].next[position] = NONE;
    if (chain == NULL) {
        index_add(&facts->chain_index, chain_hash(atom, position), facts->chains.count);
        VEC_PUSH(&facts->chains, (struct blp_fact_chain){at, at, 1, (uint32_t)position});
        return NULL;
    }
    facts->stored.items[chain->last].next[position] = at;
    chain->last = at;
    chain->length++;
    return &facts->stored.items[chain->first].fact.atom;
}

static void add(struct blp_facts *facts, const struct blp_fact *fact)
{
    struct arena *arena = &facts->arena;
    size_t arity = fact->atom.arity;
    struct blp_term *args = arena_copy(arena, fact->atom.args, arity, sizeof *args);
    struct blp_stored_fact stored = {
        {{fact->atom.name, args, arity}, blp_term_copy(arena, fact->value)},
        arena_alloc(arena, arity + 1, sizeof(uint32_t))};
    index_add(&facts->atoms, blp_atom_hash(&fact->atom), facts->stored.count);
    VEC_PUSH(&facts->stored, stored);
    for (size_t i = 0; i < arity; i++) {
        const struct blp_atom *sibling = link_newest(facts, i);
        args[i] = sibling != NULL ? sibling->args[i] : blp_term_copy(arena, args[i]);
    }
    const struct blp_atom *sibling = link_newest(facts, arity);
    if (sibling == NULL) {
        VEC_PUSH(&facts->predicates, (uint32_t)facts->stored.count - 1);
    }
    facts->stored.items[facts->stored.count - 1].fact.atom.name =
        sibling != NULL ? sibling->name : blp_term_copy(arena, fact->atom.name);
}

static void collect_garbage(struct blp_facts *facts)
{
    if (++facts->garbage > 64 + blp_facts_count(facts)) {
        struct blp_facts fresh = {0};
        blp_facts_include(&fresh, facts);
        blp_facts_free(facts);
        *facts = fresh;
    }
}

bool blp_facts_assert(struct blp_facts *facts, const struct blp_fact *fact)
{
    uint32_t at = find_atom(facts, &fact->atom);
    if (at == NONE) {
        add(facts, fact);
        return true;
    }
    assert(facts->stored.items != NULL);
    struct blp_term *value = &facts->stored.items[at].fact.value;
    if (blp_term_equal(*value, fact->value)) {
        return false;
    }
    *value = blp_term_copy(&facts->arena, fact->value);
    collect_garbage(facts);
    return true;
}

bool blp_facts_retract(struct blp_facts *facts, const struct blp_fact *fact)
{
    uint32_t at = find_atom(facts, &fact->atom);
    if (at == NONE || (!blp_term_equal(fact->value, blp_boolean(true)) &&
                       !blp_term_equal(fact->value, facts->stored.items[at].fact.value))) {
        return false;
    }
    facts->stored.items[at].fact.value = (struct blp_term){0};
    index_remove(&facts->atoms, blp_atom_hash(&fact->atom), at);
    collect_garbage(facts);
    return true;
}

void blp_facts_include(struct blp_facts *facts, const struct blp_facts *more)
{
    for (size_t i = 0; i < more->stored.count; i++) {
        if (more->stored.items[i].fact.value.kind != BLP_UNKNOWN) {
            blp_facts_assert(facts, &more->stored.items[i].fact);
        }
    }
}

void blp_facts_free(struct blp_facts *facts)
{
    arena_free(&facts->arena);
    free(facts->stored.items);
    index_free(&facts->atoms);
    free(facts->chains.items);
    free(facts->predicates.items);
    index_free(&facts->chain_index);
    *facts = (struct blp_facts){0};
}

struct blp_term blp_facts_value(const struct blp_facts *facts, const struct blp_atom *atom)
{
    uint32_t at = blp_facts_count(facts) > 0 ? find_atom(facts, atom) : NONE;
    return at != NONE ? facts->stored.items[at].fact.value : (struct blp_term){0};
}

struct blp_fact_cursor blp_facts_seek(const struct blp_facts *facts, const struct blp_atom *pattern)
{
    const struct blp_fact_chain *best = NULL;
    for (size_t i = 0; i <= pattern->arity; i++) {
        if (i < pattern->arity ? pattern->args[i].kind == BLP_UNKNOWN : best != NULL) {
            continue;
        }
        const struct blp_fact_chain *chain = find_chain(facts, pattern, i);
        if (chain == NULL) {
            return (struct blp_fact_cursor){facts, NONE, 0};
        }
        best = best == NULL || chain->length < best->length ? chain : best;
    }
    return (struct blp_fact_cursor){facts, best != NULL ? best->first : NONE,
                                    best != NULL ? best->position : 0};
}

const struct blp_fact *blp_facts_next(struct blp_fact_cursor *cursor)
{
    while (cursor->at != NONE) {
        const struct blp_stored_fact *stored = &cursor->facts->stored.items[cursor->at];
        cursor->at = stored->next[cursor->position];
        if (stored->fact.value.kind != BLP_UNKNOWN) {
            return &stored->fact;
        }
    }
    return NULL;
}
