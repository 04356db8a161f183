#include "storage/related.h"

#include "storage/decision_rows.h"

enum { MOST_ENTITIES = 32, MOST_OF_AN_ENTITY = 5, ROWS_AT_ONCE = 250 };
/* Decoding is far slower than looking for a name, so it has a budget of its own. */
enum { MOST_READ_BYTES = 32 << 20, MOST_DECODED_BYTES = 2 << 20 };

struct search {
    struct related *related;
    unsigned found[MOST_ENTITIES];
    uint32_t wanted; /* the entities that have too few */
    size_t read_bytes, decoded_bytes;
    struct arena scratch;
};

static struct entities entities_in(const void *body, size_t length, const char *id,
                                   struct arena *arena)
{
    struct situation situation;
    if (!situation_decode(body, length, arena, &situation)) {
        return (struct entities){0};
    }
    situation.id = id;
    return entities_of(&situation, arena);
}

/* A number may have been sent as one or as text, so only a name can be ruled out by its bytes. */
static bool may_have(const struct search *search, const void *body, size_t length)
{
    bool may = false;
    for (size_t i = 0; !may && i < search->related->entities.count; i++) {
        struct blp_term id = search->related->entities.items[i].id;
        may = (search->wanted >> i & 1) &&
              (id.kind != BLP_SYMBOL || memmem(body, length, id.text, strlen(id.text) + 1) != NULL);
    }
    return may;
}

static bool is_over(const struct search *search)
{
    return search->wanted == 0 || search->read_bytes > MOST_READ_BYTES ||
           search->decoded_bytes > MOST_DECODED_BYTES;
}

static bool examine(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct search *search = context;
    struct related *related = search->related;
    const void *body = is_over(search) ? NULL : sqlite3_column_blob(row, 2);
    size_t length = body != NULL ? (size_t)sqlite3_column_bytes(row, 2) : 0;
    search->read_bytes += length;
    if (length == 0 || !may_have(search, body, length)) {
        return true;
    }
    search->decoded_bytes += length;
    arena_reset(&search->scratch);
    struct entities theirs = entities_in(body, length, column_text(row, 1), &search->scratch);
    uint32_t shared = 0;
    uint32_t wanted = search->wanted;
    for (size_t i = 0; i < related->entities.count; i++) {
        const struct entity *own = &related->entities.items[i];
        if (entities_find(theirs, own->id, own->role) != NULL) {
            shared |= 1U << i;
            search->wanted &= ++search->found[i] < MOST_OF_AN_ENTITY ? UINT32_MAX : ~(1U << i);
        }
    }
    if ((shared & wanted) != 0) {
        VEC_PUSH(&related->decisions,
                 (struct related_decision){{.number = column_whole(row, 0)}, shared});
    }
    return true;
}

static bool read_whole(sqlite3_stmt *row, void *decision, struct error *error)
{
    (void)error;
    *(struct decision *)decision = column_decision(row);
    return true;
}

bool related_read(struct store *store, uint32_t detector, const struct decision *decision,
                  struct related *related, struct error *error)
{
    related->entities =
        entities_in(decision->body.data, decision->body.length, decision->id, &related->arena);
    size_t *count = &related->entities.count;
    *count = *count < MOST_ENTITIES ? *count : MOST_ENTITIES;
    struct search search = {.related = related, .wanted = (uint32_t)((UINT64_C(1) << *count) - 1)};
    bool good = true;
    for (uint64_t back = 0;
         good && back < RELATED_SEARCHED && back < decision->number && !is_over(&search);
         back += ROWS_AT_ONCE) {
        good = sql_query(store,
                         "SELECT number, id, body FROM decisions WHERE number < ?1"
                         " AND number >= ?1 - ?2 AND +detector = ?3 AND id != ?4"
                         " ORDER BY number DESC",
                         VALUES(WHOLE(decision->number - back), WHOLE(ROWS_AT_ONCE),
                                WHOLE(detector), TEXT(decision->id)),
                         examine, &search, error);
    }
    for (size_t i = 0; good && i < related->decisions.count; i++) {
        struct decision *found = &related->decisions.items[i].decision;
        good = sql_query(store,
                         "SELECT " DECISION_COLUMNS("body, NULL, NULL") " FROM decisions"
                                                                        " WHERE number = ?",
                         VALUES(WHOLE(found->number)), read_whole, found, error);
    }
    arena_free(&search.scratch);
    return good;
}

void related_free(struct related *related)
{
    for (size_t i = 0; i < related->decisions.count; i++) {
        decision_free(&related->decisions.items[i].decision);
    }
    free(related->decisions.items);
    arena_free(&related->arena);
}
