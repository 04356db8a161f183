#include "storage/erase.h"

#include "storage/decision.h"
#include "storage/log.h"
#include "storage/queue_rows.h"
#include "storage/sql.h"

/* Each table is read in order, and a row is changed while the reader stands on it, which SQLite
 * allows as long as its key stays the same. */
struct sweep {
    struct store *store;
    const struct erasure *erasure;
    uint64_t *changed;
    text_scrubber *scrub; /* for a column of text */
    const char *update, *remove;
};

static bool delete_example(struct store *store, uint64_t seq, struct error *error)
{
    return sql_run(store, "DELETE FROM examples WHERE seq = ?", VALUES(WHOLE(seq)), error);
}

/* The digest stays, so that sending the original again counts as a repeat and stores nothing. */
static bool rename_example(struct store *store, const char *old_id, const struct entry *entry,
                           struct error *error)
{
    if (old_id[0] == '\0' || (entry->id != NULL && strcmp(old_id, entry->id) == 0)) {
        return true;
    }
    uint64_t seq = entry->kind == ENTRY_CORRECTION ? entry->corrects : entry->seq;
    return entry->id == NULL ? delete_example(store, seq, error)
                             : sql_run(store, "UPDATE examples SET id = ? WHERE seq = ?",
                                       VALUES(TEXT(entry->id), WHOLE(seq)), error);
}

static bool sweep_entry(const struct entry *stored, void *context, struct error *error)
{
    struct sweep *sweep = context;
    struct entry entry = *stored;
    entry.id = stored->id != NULL ? mem_text(stored->id) : NULL;
    entry.body = entry.features = (struct buffer){0};
    buffer_append(&entry.features, stored->features.data, stored->features.length);
    buffer_append(&entry.body, stored->body.data, stored->body.length);
    bool changed = entry_scrub(&entry, sweep->erasure);
    bool good = !changed ||
                (log_replace(sweep->store, &entry, error) &&
                 rename_example(sweep->store, stored->id != NULL ? stored->id : "", &entry, error));
    *sweep->changed += changed;
    entry_free(&entry);
    return good;
}

static bool sweep_decision(sqlite3_stmt *row, void *context, struct error *error)
{
    struct sweep *sweep = context;
    struct decision decision = {.number = column_whole(row, 0),
                                .id = mem_text(column_text(row, 1))};
    column_bytes(row, 2, &decision.body);
    column_bytes(row, 3, &decision.reasons);
    column_bytes(row, 4, &decision.features);
    bool good = true;
    if (decision_scrub(&decision, sweep->erasure)) {
        ++*sweep->changed;
        good =
            decision.id == NULL
                ? sql_run(sweep->store, "DELETE FROM decisions WHERE number = ?",
                          VALUES(WHOLE(decision.number)), error)
                : sql_run(sweep->store,
                          "UPDATE decisions SET id = ?, body = ?, reasons = ?, features = ?"
                          " WHERE number = ?",
                          VALUES(TEXT(decision.id), BYTES(&decision.body), BYTES(&decision.reasons),
                                 BYTES(&decision.features), WHOLE(decision.number)),
                          error);
    }
    decision_free(&decision);
    return good;
}

/* `update` takes an item, its id and its number, and `remove` a number. */
static bool sweep_item(sqlite3_stmt *row, void *context, struct error *error)
{
    struct sweep *sweep = context;
    struct item item = {0};
    struct buffer bytes = {0};
    uint64_t number = column_whole(row, 0);
    enum item_fate fate =
        column_item(row, 1, &item) ? item_scrub(&item, sweep->erasure) : ITEM_GONE;
    bool good = true;
    if (fate == ITEM_CHANGED) {
        struct archive archive = archive_saver(&bytes);
        item_archive(&archive, &item);
        good = sql_run(sweep->store, sweep->update,
                       VALUES(BYTES(&bytes), TEXT(item_id(&item)), WHOLE(number)), error);
    } else if (fate == ITEM_GONE) {
        good = sql_run(sweep->store, sweep->remove, VALUES(WHOLE(number)), error);
    }
    *sweep->changed += fate != ITEM_UNCHANGED;
    item_free(&item);
    buffer_free(&bytes);
    return good;
}

#define ITEMS(table)                                                                             \
    "SELECT number, item FROM " table, "UPDATE " table " SET item = ?, id = ? WHERE number = ?", \
        "DELETE FROM " table " WHERE number = ?"

static bool sweep_items(struct sweep sweep, struct error *error)
{
    static const char *const tables[][3] = {{ITEMS("outbox")}, {ITEMS("strays")}};
    bool good = true;
    for (size_t i = 0; good && i < COUNT_OF(tables); i++) {
        sweep.update = tables[i][1];
        sweep.remove = tables[i][2];
        good = sql_query(sweep.store, tables[i][0], NULL, sweep_item, &sweep, error);
    }
    sweep.store->outbox.loaded = false;
    return good;
}

static bool sweep_text(sqlite3_stmt *row, void *context, struct error *error)
{
    struct sweep *sweep = context;
    struct buffer text = {0};
    bool changed = sweep->scrub(sweep->erasure, column_text(row, 1), &text);
    bool good = !changed || sql_run(sweep->store, sweep->update,
                                    VALUES(TEXT(text.data), WHOLE(column_whole(row, 0))), error);
    *sweep->changed += changed;
    buffer_free(&text);
    return good;
}

/* Its row in `examples` may have outlived the entry. */
static bool sweep_example(sqlite3_stmt *row, void *context, struct error *error)
{
    struct sweep *sweep = context;
    return !erasure_is_in(sweep->erasure, column_text(row, 1)) ||
           delete_example(sweep->store, column_whole(row, 0), error);
}

#define COLUMN(table, column)                              \
    "SELECT rowid, " column " FROM " table " NOT INDEXED", \
        "UPDATE OR REPLACE " table " SET " column " = ? WHERE rowid = ?"

static bool sweep_texts(struct sweep sweep, text_scrubber *scrub_report, struct erased *erased,
                        struct error *error)
{
    uint64_t uncounted = 0;
    const struct {
        const char *select, *update;
        text_scrubber *scrub;
        uint64_t *changed;
    } columns[] = {
        {COLUMN("models", "program"), erasure_scrub_program, &erased->models},
        {COLUMN("structure_fields", "field"), erasure_scrub_prose, &uncounted},
        {COLUMN("reports", "report"), scrub_report, &erased->reports},
        {COLUMN("approvals", "report"), scrub_report, &erased->reports},
        {COLUMN("approvals", "note"), erasure_scrub_prose, &erased->approvals},
        {COLUMN("approvals", "person"), erasure_scrub_prose, &erased->approvals},
        {COLUMN("examples", "person"), erasure_scrub_prose, &erased->entries},
        {COLUMN("examples", "note"), erasure_scrub_prose, &erased->entries},
        {COLUMN("approvals", "account"), erasure_scrub_prose, &uncounted},
    };
    bool good = true;
    for (size_t i = 0; good && i < COUNT_OF(columns); i++) {
        sweep = (struct sweep){sweep.store, sweep.erasure, columns[i].changed, columns[i].scrub,
                               .update = columns[i].update};
        good = sql_query(sweep.store, columns[i].select, NULL, sweep_text, &sweep, error);
    }
    return good;
}

/* The last saves a second rewrite when a reader comes during the first. */
enum remnants { REMNANTS_NOWHERE, REMNANTS_ANYWHERE, REMNANTS_UNTIL_CHECKPOINT };

static bool note_remnants(struct store *store, enum remnants where, struct error *error)
{
    return sql_run(store, "UPDATE housekeeping SET has_remnants = ?", VALUES(WHOLE(where)), error);
}

bool erase_expect_remnants(struct store *store, struct error *error)
{
    return note_remnants(store, REMNANTS_ANYWHERE, error);
}

bool erase_rows(struct store *store, const struct erasure *erasure, text_scrubber *scrub_report,
                struct erased *erased, struct error *error)
{
    struct sweep entries = {store, erasure, .changed = &erased->entries};
    struct sweep decisions = {store, erasure, .changed = &erased->decisions};
    uint64_t first = 1;
    ids_discard(store);
    return sql_whole(store, "SELECT coalesce(min(seq), 1) FROM log", NULL, &first, error) &&
           log_read(store, first - 1, LOG_END, sweep_entry, &entries, error) &&
           sql_query(store, "SELECT seq, id FROM examples", NULL, sweep_example, &entries, error) &&
           sql_query(store, "SELECT number, id, body, reasons, features FROM decisions", NULL,
                     sweep_decision, &decisions, error) &&
           queue_drop_orphans(store, 0, INT64_MAX, error) &&
           sweep_texts(entries, scrub_report, erased, error) && sweep_items(entries, error) &&
           sql_run(store, "DELETE FROM checkpoints", NULL, error) &&
           erase_expect_remnants(store, error);
}

static bool empty_the_wal(struct store *store, bool *is_blocked, struct error *error)
{
    uint64_t blocked = 0;
    sqlite3_busy_timeout(store->db, 0);
    bool good = sql_whole(store, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, &blocked, error);
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    *is_blocked = good && blocked != 0;
    return good &&
           (blocked == 0 || FAIL(error, ERROR_IO, "another program is reading the database"));
}

/* Rewriting fills the cache with every page, and most are never read again. */
static bool vacuum(struct store *store, struct error *error)
{
    return sql_script(store, "VACUUM; PRAGMA shrink_memory", error);
}

bool erase_remnants(struct store *store, bool *is_blocked, struct error *error)
{
    uint64_t where = REMNANTS_NOWHERE;
    *is_blocked = false;
    if (!sql_whole(store, "SELECT has_remnants FROM housekeeping", NULL, &where, error) ||
        (where == REMNANTS_ANYWHERE &&
         !(empty_the_wal(store, is_blocked, error) && vacuum(store, error) &&
           note_remnants(store, REMNANTS_UNTIL_CHECKPOINT, error)))) {
        return false;
    }
    return where == REMNANTS_NOWHERE || (empty_the_wal(store, is_blocked, error) &&
                                         note_remnants(store, REMNANTS_NOWHERE, error));
}
