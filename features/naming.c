#include "features/naming.h"

#include "situation/entities.h"
#include "timeline/fields.h"
#include <stdlib.h>

struct namer {
    const uint64_t *keys;
    size_t count;
    statistic_taker *take;
    void *context;
    VEC(const char *) roles; /* distinct, and NULL for the stream */
};

static void try_field(void *context, const char *field, struct blp_term value)
{
    (void)value;
    const struct namer *namer = context;
    for (size_t at = 0; at < namer->roles.count; at++) {
        const char *role = namer->roles.items[at];
        uint64_t names = statistic_key(&(struct statistic){.role = statistic_name_hash(role),
                                                           .field = statistic_name_hash(field)}) >>
                         16;
        for (size_t i = 0; i < namer->count; i++) {
            struct named_statistic statistic;
            if (namer->keys[i] >> 16 == names &&
                statistic_from_key(namer->keys[i], role, field, &statistic)) {
                namer->take(namer->context, statistic);
            }
        }
    }
}

void name_statistics(const struct situation *situation, const uint64_t *keys, size_t count,
                     statistic_taker *take, void *context)
{
    enum { MOST_TRIED = 32 };
    struct namer namer = {keys, count, take, .context = context};
    struct arena arena = {0};
    struct entities entities = entities_of(situation, &arena);
    VEC_PUSH(&namer.roles, NULL);
    for (size_t i = 0; i < entities.count && namer.roles.count < MOST_TRIED; i++) {
        size_t at = 1;
        while (at < namer.roles.count &&
               strcmp(namer.roles.items[at], entities.items[i].role) != 0) {
            at++;
        }
        if (at == namer.roles.count) {
            VEC_PUSH(&namer.roles, entities.items[i].role);
        }
    }
    for (size_t at = 0; at < namer.roles.count; at++) {
        try_field(&namer, namer.roles.items[at], (struct blp_term){0});
    }
    fields_visit(situation, try_field, &namer);
    free(namer.roles.items);
    arena_free(&arena);
}
