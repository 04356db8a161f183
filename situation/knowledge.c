#include "situation/knowledge.h"

#include "blp/codec.h"

/* Further predicates share one record, so that passing names cannot fill the memory. */
enum { MOST_REVISIONS = 4096, OTHER_PREDICATES = 0 };

struct knowledge *knowledge_new(void)
{
    return knowledge_hold(mem_alloc(1, sizeof(struct knowledge)));
}

struct knowledge *knowledge_hold(struct knowledge *knowledge)
{
    knowledge->holders++;
    return knowledge;
}

void knowledge_release(struct knowledge *knowledge)
{
    if (knowledge != NULL && --knowledge->holders == 0) {
        blp_facts_free(&knowledge->facts);
        free(knowledge->revisions.items);
        index_free(&knowledge->revision_index);
        free(knowledge);
    }
}

static struct revisions *find_revisions(const struct knowledge *knowledge, uint32_t predicate)
{
    struct index_cursor cursor = index_find(&knowledge->revision_index, predicate);
    uint32_t at = 0;
    return index_next(&cursor, &at) ? &knowledge->revisions.items[at] : NULL;
}

struct revisions *knowledge_revisions(const struct knowledge *knowledge, struct blp_term predicate)
{
    struct revisions *own = find_revisions(knowledge, predicate.hash);
    return own != NULL ? own : find_revisions(knowledge, OTHER_PREDICATES);
}

static void add_revisions(struct knowledge *knowledge, struct revisions revisions)
{
    index_add(&knowledge->revision_index, revisions.predicate, knowledge->revisions.count);
    VEC_PUSH(&knowledge->revisions, revisions);
}

static struct revisions *reach_revisions(struct knowledge *knowledge, struct blp_term predicate)
{
    if (knowledge_revisions(knowledge, predicate) == NULL) {
        uint32_t key =
            knowledge->revisions.count < MOST_REVISIONS ? predicate.hash : OTHER_PREDICATES;
        add_revisions(knowledge, (struct revisions){key, knowledge->version, knowledge->version});
    }
    return knowledge_revisions(knowledge, predicate);
}

static void replace(struct knowledge **knowledge, struct blp_facts facts)
{
    const struct knowledge *old = *knowledge;
    struct knowledge *copy = knowledge_new();
    copy->facts = facts;
    copy->version = old->version;
    for (size_t i = 0; i < old->revisions.count; i++) {
        add_revisions(copy, old->revisions.items[i]);
    }
    knowledge_release(*knowledge);
    *knowledge = copy;
}

void knowledge_change(struct knowledge **knowledge, const struct blp_fact *facts, size_t count,
                      bool retract)
{
    if (count > 0 && (*knowledge)->holders > 1) {
        replace(knowledge, blp_facts_share(&(*knowledge)->facts));
    }
    struct knowledge *own = *knowledge;
    for (size_t i = 0; i < count; i++) {
        if ((retract ? blp_facts_retract : blp_facts_assert)(&own->facts, &facts[i])) {
            own->version++;
            reach_revisions(own, facts[i].atom.name)->last = own->version;
        }
    }
}

/* Into a new set, since the old one keeps the text of what is retracted. */
uint64_t knowledge_forget(struct knowledge **knowledge, const struct erasure *erasure)
{
    const struct blp_facts *old = &(*knowledge)->facts;
    struct blp_facts kept = {0};
    size_t at = 0;
    for (const struct blp_fact *fact; (fact = blp_facts_each(old, &at)) != NULL;) {
        if (!erasure_is_in_fact(erasure, fact)) {
            blp_facts_assert(&kept, fact);
        }
    }
    size_t gone = blp_facts_count(old) - blp_facts_count(&kept);
    replace(knowledge, kept);
    return gone;
}

static void archive_revisions(struct archive *archive, struct knowledge *knowledge)
{
    bool loading = archive_loading(archive);
    uint64_t version = knowledge->version; /* copies, since snapshots may be reading */
    archive_u64(archive, &version);
    for (size_t i = 0, count = archive_count(archive, knowledge->revisions.count); i < count; i++) {
        struct revisions revisions =
            loading ? (struct revisions){0} : knowledge->revisions.items[i];
        archive_u32(archive, &revisions.predicate);
        archive_u64(archive, &revisions.first);
        archive_u64(archive, &revisions.last);
        if (loading) {
            add_revisions(knowledge, revisions);
        }
    }
    if (loading) {
        knowledge->version = version;
    }
}

void knowledge_archive(struct archive *archive, struct knowledge *knowledge)
{
    archive_revisions(archive, knowledge);
    struct blp_facts *facts = &knowledge->facts;
    size_t count = archive_count(archive, blp_facts_count(facts));
    struct arena scratch = {0};
    for (size_t i = 0; archive_loading(archive) && i < count && !archive->failed; i++) {
        struct blp_fact fact = {0};
        blp_archive_fact(archive, &fact, &scratch);
        if (archive_require(archive, fact.value.kind != BLP_UNKNOWN)) {
            blp_facts_assert(facts, &fact);
            reach_revisions(knowledge, fact.atom.name);
        }
        arena_reset(&scratch);
    }
    size_t at = 0;
    for (size_t i = 0; !archive_loading(archive) && i < count; i++) {
        struct blp_fact fact = *blp_facts_each(facts, &at);
        blp_archive_fact(archive, &fact, NULL);
    }
    arena_free(&scratch);
}
