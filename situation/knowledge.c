#include "situation/knowledge.h"

#include "blp/codec.h"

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
        free(knowledge);
    }
}

void knowledge_change(struct knowledge **knowledge, const struct blp_fact *facts, size_t count,
                      bool retract)
{
    if (count > 0 && (*knowledge)->holders > 1) {
        struct knowledge *copy = knowledge_new();
        blp_facts_include(&copy->facts, &(*knowledge)->facts);
        knowledge_release(*knowledge);
        *knowledge = copy;
    }
    for (size_t i = 0; i < count; i++) {
        (retract ? blp_facts_retract : blp_facts_assert)(&(*knowledge)->facts, &facts[i]);
    }
}

void knowledge_archive(struct archive *archive, struct knowledge *knowledge)
{
    struct blp_facts *facts = &knowledge->facts;
    size_t count = archive_count(archive, blp_facts_count(facts));
    struct arena scratch = {0};
    for (size_t i = 0; archive_loading(archive) && i < count && !archive->failed; i++) {
        struct blp_fact fact = {0};
        blp_archive_fact(archive, &fact, &scratch);
        if (archive_require(archive, fact.value.kind != BLP_UNKNOWN)) {
            blp_facts_assert(facts, &fact);
        }
        arena_reset(&scratch);
    }
    for (size_t i = 0; !archive_loading(archive) && i < facts->stored.count; i++) {
        struct blp_fact fact = facts->stored.items[i].fact;
        if (fact.value.kind != BLP_UNKNOWN) {
            blp_archive_fact(archive, &fact, NULL);
        }
    }
    arena_free(&scratch);
}
