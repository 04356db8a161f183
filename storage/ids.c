#include "storage/ids.h"

#include "base/hash.h"
#include "base/unicode.h"
#include "storage/sql.h"

/* An index holds 32-bit positions, so a position stands for every row with that remainder. */
static const uint64_t POSITIONS = UINT32_MAX;

/* `relist` finds the rows in another place, if `list` has run into damage after row ?1. */
static const struct {
    const char *list, *relist, *confirm;
} QUERIES[ID_TABLES] = {
    [IDS_OF_EXAMPLES] =
        {"SELECT seq, detector, id, 0, superseded * digest FROM examples",
         "SELECT seq, detector, id, 0, 0 FROM log WHERE seq > ?1 AND kind = 1 AND id IS NOT NULL",
         "SELECT seq, id FROM examples WHERE seq = ? AND detector = ? AND superseded * digest = ?"},
    [IDS_OF_DECISIONS] =
        {"SELECT number, detector, id, previous, 0 FROM decisions INDEXED BY decisions_by_learned",
         "SELECT number, detector, id, previous, 0 FROM decisions NOT INDEXED WHERE number > ?1",
         "SELECT number, id FROM decisions WHERE number = ? AND +detector = ? AND ? = 0"},
};

/* Format 1 kept an id's accents as they were sent. */
static uint32_t hash_of(uint32_t detector, const char *id, uint64_t digest)
{
    struct arena arena = {0};
    id = unicode_compose(id, &arena);
    uint64_t hash = hash_bytes(id, strlen(id));
    arena_free(&arena);
    return (uint32_t)(hash ^ hash_mix(detector) ^ digest);
}

static void insert(struct id_index *index, uint32_t hash, uint64_t row)
{
    index_add(&index->rows, hash, row % POSITIONS);
    index->highest_row = row > index->highest_row ? row : index->highest_row;
}

/* False if it was not there. */
static bool erase(struct id_index *index, uint32_t hash, uint64_t row)
{
    struct index_cursor cursor = index_find(&index->rows, hash);
    for (uint32_t position; index_next(&cursor, &position);) {
        if (position == row % POSITIONS) {
            index_remove(&index->rows, hash, position);
            return true;
        }
    }
    return false;
}

/* Rows are entered in batches, so that their waits for memory overlap. */
struct loading {
    struct id_index *index;
    size_t count;
    struct loaded_row {
        uint64_t number, previous;
        uint32_t hash;
    } rows[64];
};

static void enter_rows(struct loading *loading)
{
    for (size_t i = 0; i < loading->count; i++) {
        index_prefetch(&loading->index->rows, loading->rows[i].hash);
    }
    for (size_t i = 0; i < loading->count; i++) {
        const struct loaded_row *row = &loading->rows[i];
        if (row->previous != 0) {
            erase(loading->index, row->hash, row->previous);
        }
        insert(loading->index, row->hash, row->number);
    }
    loading->count = 0;
}

static bool load_row(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct loading *loading = context;
    loading->rows[loading->count++] = (struct loaded_row){
        column_whole(row, 0), column_whole(row, 3),
        hash_of((uint32_t)column_whole(row, 1), column_text(row, 2), column_whole(row, 4))};
    if (loading->count == COUNT_OF(loading->rows)) {
        enter_rows(loading);
    }
    return true;
}

static void discard(struct id_index *index)
{
    index_free(&index->rows);
    free(index->uncommitted.items);
    *index = (struct id_index){0};
}

static bool load(struct store *store, enum id_table table, struct error *error)
{
    struct loading loading = {.index = &store->ids[table]};
    if (loading.index->unreadable) {
        return FAIL(error, ERROR_DAMAGED, "the database is damaged: its ids cannot be read");
    }
    bool good = sql_query(store, QUERIES[table].list, NULL, load_row, &loading, error);
    if (!good && error->code == ERROR_DAMAGED) {
        enter_rows(&loading);
        if (table == IDS_OF_DECISIONS) { /* they were not read in the order of their numbers */
            discard(loading.index);
        }
        good = sql_query(store, QUERIES[table].relist, VALUES(WHOLE(loading.index->highest_row)),
                         load_row, &loading, error);
    }
    if (!good) {
        discard(loading.index);
        loading.index->unreadable = error->code == ERROR_DAMAGED;
        return false;
    }
    enter_rows(&loading);
    loading.index->loaded = true;
    return true;
}

struct wanted_row {
    const char *id;
    uint64_t *number;
};

static bool confirm_row(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct wanted_row *wanted = context;
    if (unicode_equal(column_text(row, 1), wanted->id)) {
        *wanted->number = column_whole(row, 0);
    }
    return true;
}

bool ids_load(struct store *store, struct error *error)
{
    bool good = true;
    for (enum id_table table = 0; good && table < ID_TABLES; table++) {
        good = store->ids[table].loaded || load(store, table, error);
    }
    return good;
}

bool ids_find(struct store *store, struct id_key key, uint64_t *row, struct error *error)
{
    struct id_index *index = &store->ids[key.table];
    bool good = ids_load(store, error);
    *row = 0;
    struct index_cursor cursor =
        index_find(&index->rows, hash_of(key.detector, key.id, key.digest));
    for (uint32_t position; good && index_next(&cursor, &position);) {
        for (uint64_t maybe = position; good && maybe <= index->highest_row; maybe += POSITIONS) {
            good = maybe <= *row ||
                   sql_query(store, QUERIES[key.table].confirm,
                             VALUES(WHOLE(maybe), WHOLE(key.detector), WHOLE(key.digest)),
                             confirm_row, &(struct wanted_row){key.id, row}, error);
        }
    }
    return good;
}

/* The indexes are far larger than the processor's caches. */
void store_expect_id(const struct store *store, uint32_t detector, const char *id)
{
    uint32_t hash = hash_of(detector, id, 0);
    for (size_t table = 0; table < ID_TABLES; table++) {
        index_prefetch(&store->ids[table].rows, hash);
    }
}

void ids_add(struct store *store, struct id_key key, uint64_t row)
{
    struct id_index *index = &store->ids[key.table];
    uint32_t hash = hash_of(key.detector, key.id, key.digest);
    insert(index, hash, row);
    VEC_PUSH(&index->uncommitted, (struct id_change){row, hash, .added = true});
}

void ids_remove(struct store *store, struct id_key key, uint64_t row)
{
    struct id_index *index = &store->ids[key.table];
    uint32_t hash = hash_of(key.detector, key.id, key.digest);
    if (erase(index, hash, row)) {
        VEC_PUSH(&index->uncommitted, (struct id_change){row, hash, .added = false});
    }
}

void ids_conclude(struct store *store, bool committed)
{
    store->decision_counts.loaded = store->decision_counts.loaded && committed;
    for (struct id_index *index = store->ids; index < store->ids + ID_TABLES; index++) {
        while (!committed && index->uncommitted.count > 0) {
            struct id_change change = index->uncommitted.items[--index->uncommitted.count];
            if (change.added) {
                erase(index, change.hash, change.row);
            } else {
                insert(index, change.hash, change.row);
            }
        }
        index->uncommitted.count = 0;
    }
}

void ids_discard(struct store *store)
{
    store->decision_counts.loaded = false;
    for (size_t table = 0; table < ID_TABLES; table++) {
        discard(&store->ids[table]);
    }
}
