/* A fact of arity n has n + 1 adjacent links, which put it in a chain for each argument and one for
 * its predicate. Chains and links change, so they are in pages that are copied on writing. The
 * text and the index are only added to, and an older state passes over chains that it lacks. */
#include "blp/facts.h"

#include "base/hash.h"

#define NONE UINT32_MAX

/* The position that stands for all arguments. Such a chain is one atom, and holds its value. */
enum { WHOLE = 63 };

struct link {
    const struct blp_fact *fact; /* NULL once it is retracted */
    uint32_t previous, next;
};

/* The facts of the key's predicate that share its argument at `position`; at its arity, all. */
struct chain {
    const struct blp_fact *key;
    uint32_t first, last, length;
    uint32_t position;
};

struct blp_fact_text {
    atomic_size_t holders;
    struct arena arena;
};

struct blp_chain_index {
    atomic_size_t holders;
    struct index table;
};

static const struct link *link_at(const struct blp_facts *facts, size_t at)
{
    return pages_at(&facts->links, at, sizeof(struct link));
}

static struct link *edit_link(struct blp_facts *facts, size_t at)
{
    return pages_edit(&facts->links, at, sizeof(struct link));
}

static const struct chain *chain_at(const struct blp_facts *facts, size_t at)
{
    return pages_at(&facts->chains, at, sizeof(struct chain));
}

static void release_index(struct blp_chain_index *index)
{
    if (index != NULL && --index->holders == 0) {
        index_free(&index->table);
        free(index);
    }
}

/* Older states go on reading a full table, so it is replaced and not grown. */
static void index_chain(struct blp_facts *facts, uint32_t hash, size_t at)
{
    struct blp_chain_index *old = facts->index;
    if (old == NULL || index_is_full(&old->table)) {
        facts->index = mem_alloc_unzeroed(sizeof *old);
        atomic_init(&facts->index->holders, 1);
        facts->index->table = index_doubled(old != NULL ? &old->table : &(struct index){0});
        release_index(old);
    }
    index_add(&facts->index->table, hash, at);
}

static inline uint32_t chain_hash(const struct blp_atom *atom, size_t position)
{
    if (position == WHOLE) {
        return blp_atom_hash(atom);
    }
    uint64_t argument = position < atom->arity ? atom->args[position].hash : 0;
    return (uint32_t)hash_mix((argument << 32 | atom->name.hash) + position * 64 + atom->arity);
}

static inline bool belongs(const struct blp_atom *atom, const struct chain *chain)
{
    const struct blp_atom *key = &chain->key->atom;
    size_t position = chain->position;
    if (position == WHOLE) {
        return blp_atom_equal(key, atom);
    }
    return key->arity == atom->arity && blp_term_equal(key->name, atom->name) &&
           (position == atom->arity || blp_term_equal(key->args[position], atom->args[position]));
}

/* NULL if there has never been one. Otherwise `*at` is its number, and it may be empty. */
static inline const struct chain *search(const struct blp_facts *facts, const struct blp_atom *atom,
                                         size_t position, uint32_t hash, uint32_t *at)
{
    if (facts->index == NULL) {
        return NULL;
    }
    struct index_cursor cursor = index_find(&facts->index->table, hash);
    while (index_next(&cursor, at)) {
        const struct chain *chain = *at < facts->chains.count ? chain_at(facts, *at) : NULL;
        if (chain != NULL && chain->position == position && belongs(atom, chain)) {
            return chain;
        }
    }
    return NULL;
}

static inline const struct chain *find_chain(const struct blp_facts *facts,
                                             const struct blp_atom *atom, size_t position)
{
    return facts->index != NULL
               ? search(facts, atom, position, chain_hash(atom, position), &(uint32_t){0})
               : NULL;
}

/* The fact's chain, to be changed. If it is new, the fact becomes its key. */
static struct chain *edit_chain(struct blp_facts *facts, const struct blp_fact *fact,
                                size_t position)
{
    uint32_t at = 0;
    uint32_t hash = chain_hash(&fact->atom, position);
    if (search(facts, &fact->atom, position, hash, &at) != NULL) {
        return pages_edit(&facts->chains, at, sizeof(struct chain));
    }
    at = (uint32_t)facts->chains.count;
    index_chain(facts, hash, at);
    if (position == fact->atom.arity) {
        *(uint32_t *)pages_edit(&facts->predicates, facts->predicates.count, sizeof at) = at;
    }
    struct chain *chain = pages_edit(&facts->chains, at, sizeof *chain);
    *chain = (struct chain){fact, NONE, NONE, 0, (uint32_t)position};
    return chain;
}

static void append_link(struct blp_facts *facts, struct chain *chain, const struct blp_fact *fact)
{
    uint32_t at = (uint32_t)facts->links.count;
    *edit_link(facts, at) = (struct link){fact, chain->last, NONE};
    *(chain->last != NONE ? &edit_link(facts, chain->last)->next : &chain->first) = at;
    chain->last = at;
    chain->length++;
}

static void remove_link(struct blp_facts *facts, struct chain *chain, size_t at)
{
    struct link link = *link_at(facts, at);
    *(link.previous != NONE ? &edit_link(facts, link.previous)->next : &chain->first) = link.next;
    *(link.next != NONE ? &edit_link(facts, link.next)->previous : &chain->last) = link.previous;
    edit_link(facts, at)->fact = NULL;
    chain->length--;
}

/* A copy that borrows the atom. */
static struct blp_fact *store_value(struct blp_facts *facts, struct blp_atom atom,
                                    struct blp_term value)
{
    if (facts->text == NULL) {
        facts->text = mem_alloc(1, sizeof *facts->text);
        atomic_init(&facts->text->holders, 1);
    }
    struct arena *arena = &facts->text->arena;
    struct blp_fact fact = {atom, blp_term_copy(arena, value)};
    return arena_copy(arena, &fact, 1, sizeof fact);
}

static void add(struct blp_facts *facts, const struct blp_fact *given)
{
    struct blp_fact *fact = store_value(facts, given->atom, given->value);
    struct arena *arena = &facts->text->arena;
    size_t arity = fact->atom.arity;
    struct blp_term *args = arena_copy(arena, fact->atom.args, arity, sizeof *args);
    fact->atom.args = args;
    *edit_chain(facts, fact, WHOLE) =
        (struct chain){fact, (uint32_t)facts->links.count, NONE, 1, WHOLE};
    for (size_t i = 0; i <= arity; i++) {
        struct chain *chain = edit_chain(facts, fact, i);
        append_link(facts, chain, fact);
        /* The facts of a chain share the text that they have in common. */
        const struct blp_atom *key = &chain->key->atom;
        struct blp_term *own = i < arity ? &args[i] : &fact->atom.name;
        struct blp_term common = i < arity ? key->args[i] : key->name;
        common.role = own->role;
        *own = chain->key == fact ? blp_term_copy(arena, common) : common;
    }
    facts->count++;
    facts->has_roles = facts->has_roles || blp_atom_has_roles(&fact->atom);
}

static void collect_garbage(struct blp_facts *facts)
{
    if (++facts->garbage > 64 + facts->count) {
        struct blp_facts fresh = {0};
        blp_facts_include(&fresh, facts);
        blp_facts_free(facts);
        *facts = fresh;
    }
}

bool blp_facts_assert(struct blp_facts *facts, const struct blp_fact *fact)
{
    struct blp_term value = blp_facts_value(facts, &fact->atom);
    if (fact->value.kind == BLP_UNKNOWN || blp_term_equal(value, fact->value)) {
        return false;
    }
    if (value.kind == BLP_UNKNOWN) {
        add(facts, fact);
        return true;
    }
    struct chain *whole = edit_chain(facts, fact, WHOLE);
    whole->key = store_value(facts, whole->key->atom, fact->value);
    for (size_t i = 0; i <= fact->atom.arity; i++) {
        edit_link(facts, whole->first + i)->fact = whole->key;
    }
    collect_garbage(facts);
    return true;
}

bool blp_facts_retract(struct blp_facts *facts, const struct blp_fact *fact)
{
    struct blp_term value = blp_facts_value(facts, &fact->atom);
    if (value.kind == BLP_UNKNOWN ||
        (!blp_term_equal(fact->value, blp_boolean(true)) && !blp_term_equal(fact->value, value))) {
        return false;
    }
    struct chain *whole = edit_chain(facts, fact, WHOLE);
    whole->length = 0;
    for (size_t i = 0; i <= fact->atom.arity; i++) {
        remove_link(facts, edit_chain(facts, fact, i), whole->first + i);
    }
    facts->count--;
    collect_garbage(facts);
    return true;
}

void blp_facts_include(struct blp_facts *facts, const struct blp_facts *more)
{
    size_t at = 0;
    for (const struct blp_fact *fact; (fact = blp_facts_each(more, &at)) != NULL;) {
        blp_facts_assert(facts, fact);
    }
}

struct blp_facts blp_facts_share(const struct blp_facts *facts)
{
    struct blp_facts copy = *facts;
    copy.chains = pages_share(&facts->chains);
    copy.links = pages_share(&facts->links);
    copy.predicates = pages_share(&facts->predicates);
    if (facts->text != NULL) {
        facts->text->holders++;
        facts->index->holders++;
    }
    return copy;
}

void blp_facts_free(struct blp_facts *facts)
{
    pages_release(&facts->chains);
    pages_release(&facts->links);
    pages_release(&facts->predicates);
    release_index(facts->index);
    if (facts->text != NULL && --facts->text->holders == 0) {
        arena_free(&facts->text->arena);
        free(facts->text);
    }
    *facts = (struct blp_facts){0};
}

struct blp_term blp_facts_value(const struct blp_facts *facts, const struct blp_atom *atom)
{
    const struct chain *whole = find_chain(facts, atom, WHOLE);
    return whole != NULL && whole->length > 0 ? whole->key->value : (struct blp_term){0};
}

struct blp_fact_cursor blp_facts_seek(const struct blp_facts *facts, const struct blp_atom *pattern)
{
    const struct chain *best = NULL;
    for (size_t i = 0; i <= pattern->arity; i++) {
        if (i < pattern->arity ? pattern->args[i].kind == BLP_UNKNOWN : best != NULL) {
            continue;
        }
        const struct chain *chain = find_chain(facts, pattern, i);
        if (chain == NULL) {
            return (struct blp_fact_cursor){facts, NONE};
        }
        best = best == NULL || chain->length < best->length ? chain : best;
    }
    return (struct blp_fact_cursor){facts, best != NULL ? best->first : NONE};
}

const struct blp_fact *blp_facts_next(struct blp_fact_cursor *cursor)
{
    if (cursor->at == NONE) {
        return NULL;
    }
    const struct link *link = link_at(cursor->facts, cursor->at);
    cursor->at = link->next;
    return link->fact;
}

const struct blp_fact *blp_facts_each(const struct blp_facts *facts, size_t *at)
{
    const struct blp_fact *fact = NULL;
    while (fact == NULL && *at < facts->links.count) {
        fact = link_at(facts, *at)->fact;
        *at += fact != NULL ? fact->atom.arity + 1 : 1;
    }
    return fact;
}

bool blp_facts_mention(const struct blp_facts *facts, const struct blp_atom *atom)
{
    const struct chain *all = find_chain(facts, atom, atom->arity);
    return all != NULL && all->length > 0;
}

static int compare_links(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

blp_atom_list blp_facts_predicates(const struct blp_facts *facts)
{
    VEC(uint32_t) oldest = {0};
    for (size_t i = 0; i < facts->predicates.count; i++) {
        const uint32_t *chain = pages_at(&facts->predicates, i, sizeof *chain);
        VEC_PUSH(&oldest, chain_at(facts, *chain)->first);
    }
    VEC_SORT(&oldest, compare_links);
    blp_atom_list atoms = {0};
    for (size_t i = 0; i < oldest.count && oldest.items[i] != NONE; i++) {
        VEC_PUSH(&atoms, link_at(facts, oldest.items[i])->fact->atom);
    }
    free(oldest.items);
    return atoms;
}
