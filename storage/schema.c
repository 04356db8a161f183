#include "storage/schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "storage/backup.h"
#include "storage/migrate.h"
#include "storage/sql.h"
#include <time.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x626c7064 /* "blpd" */ };

/* Entry n takes the schema from version n to n + 1. One that was released is never edited. */
static const struct migration {
    const char *script;
    bool (*convert)(struct store *store, struct error *error);
} MIGRATIONS[] = {
    {.script =
         "CREATE TABLE housekeeping (secret INTEGER NOT NULL, has_remnants INTEGER NOT NULL);"
         "INSERT INTO housekeeping VALUES (random(), 0);"
         "CREATE TABLE detectors (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,"
         "  candidate INTEGER NOT NULL DEFAULT 0);"
         "CREATE TABLE log (seq INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, detector INTEGER NOT "
         "NULL,"
         "  kind INTEGER NOT NULL, id TEXT, label INTEGER NOT NULL, was INTEGER NOT NULL,"
         "  corrects INTEGER NOT NULL, selection BLOB NOT NULL, body BLOB NOT NULL,"
         "  checksum INTEGER NOT NULL);"
         "CREATE TABLE examples (seq INTEGER PRIMARY KEY, detector INTEGER NOT NULL, id TEXT NOT "
         "NULL,"
         "  digest INTEGER NOT NULL, first_label INTEGER NOT NULL, label INTEGER NOT NULL,"
         "  label_seq INTEGER NOT NULL);"
         "CREATE TABLE decisions (number INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL,"
         "  detector INTEGER NOT NULL, id TEXT NOT NULL, previous INTEGER NOT NULL,"
         "  learned INTEGER NOT NULL, model INTEGER NOT NULL, p REAL NOT NULL, threshold REAL NOT "
         "NULL,"
         "  selection INTEGER NOT NULL, audit_share REAL NOT NULL, alarms_before INTEGER NOT NULL,"
         "  others_before INTEGER NOT NULL, body BLOB NOT NULL, reasons BLOB NOT NULL);"
         /* With the last two columns, a start need not read the wide rows to find the ids. */
         "CREATE INDEX decisions_by_learned ON decisions (detector, learned, number, id, previous);"
         "CREATE TABLE traffic (detector INTEGER NOT NULL, day INTEGER NOT NULL,"
         "  scored INTEGER NOT NULL, alarms INTEGER NOT NULL, audits INTEGER NOT NULL,"
         "  PRIMARY KEY (detector, day)) WITHOUT ROWID;"
         "CREATE TABLE checkpoints (seq INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL,"
         "  state BLOB NOT NULL);"
         "CREATE TABLE structures (detector INTEGER NOT NULL, number INTEGER NOT NULL,"
         "  at_ms INTEGER NOT NULL, born INTEGER NOT NULL, lifetime INTEGER, size INTEGER NOT NULL,"
         "  hop INTEGER NOT NULL, PRIMARY KEY (detector, number)) WITHOUT ROWID;"
         "CREATE TABLE structure_fields (detector INTEGER NOT NULL, structure INTEGER NOT NULL,"
         "  field TEXT NOT NULL, UNIQUE (detector, structure, field));"
         "CREATE TABLE models (detector INTEGER NOT NULL, number INTEGER NOT NULL,"
         "  at_ms INTEGER NOT NULL, learned INTEGER NOT NULL, structure INTEGER NOT NULL,"
         "  threshold REAL NOT NULL, program TEXT NOT NULL, UNIQUE (detector, number));"
         "CREATE TABLE reports (detector INTEGER NOT NULL, learned INTEGER NOT NULL,"
         "  at_ms INTEGER NOT NULL, report TEXT NOT NULL, UNIQUE (detector, learned));"
         "CREATE TABLE approvals (seq INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL,"
         "  detector INTEGER NOT NULL, learned INTEGER NOT NULL, is_rollback INTEGER NOT NULL,"
         "  forced INTEGER NOT NULL, was_ready INTEGER NOT NULL, model INTEGER NOT NULL,"
         "  top INTEGER NOT NULL, beneath INTEGER NOT NULL, person TEXT NOT NULL,"
         "  account TEXT NOT NULL, note TEXT NOT NULL, report TEXT NOT NULL);"},
    {"ALTER TABLE log ADD features BLOB NOT NULL DEFAULT x'';"
     "ALTER TABLE log ADD served REAL NOT NULL DEFAULT 0;"
     "ALTER TABLE decisions ADD features BLOB NOT NULL DEFAULT x'';"
     "ALTER TABLE decisions ADD example INTEGER NOT NULL DEFAULT 0;"
     "ALTER TABLE decisions ADD flagged_by INTEGER NOT NULL DEFAULT 0;"
     "ALTER TABLE decisions ADD awaited INTEGER NOT NULL DEFAULT 0;"
     "ALTER TABLE decisions ADD novelty REAL;"
     "ALTER TABLE decisions ADD credit REAL NOT NULL DEFAULT 0;"
     "ALTER TABLE traffic ADD novel INTEGER NOT NULL DEFAULT 0;"
     "CREATE INDEX decisions_by_turn ON decisions (detector, awaited);"
     "CREATE TABLE queue (latest INTEGER PRIMARY KEY, detector INTEGER NOT NULL,"
     " why INTEGER NOT NULL, rank REAL NOT NULL, shown INTEGER NOT NULL);"
     "CREATE INDEX queue_by_urgency ON queue (detector, why, rank, shown);"
     "ALTER TABLE examples ADD scored INTEGER NOT NULL DEFAULT 0;"
     "ALTER TABLE examples ADD decision INTEGER NOT NULL DEFAULT 0;"
     "ALTER TABLE examples ADD superseded INTEGER NOT NULL DEFAULT 0;"
     "ALTER TABLE examples ADD person TEXT NOT NULL DEFAULT '';"
     "ALTER TABLE examples ADD note TEXT NOT NULL DEFAULT '';"
     "ALTER TABLE housekeeping ADD spooled INTEGER NOT NULL DEFAULT 0;"
     "CREATE TABLE timelines (detector INTEGER NOT NULL, part INTEGER NOT NULL,"
     " state BLOB NOT NULL, UNIQUE (detector, part));"
     "CREATE TABLE events (detector INTEGER NOT NULL, first INTEGER NOT NULL,"
     " records BLOB NOT NULL);"
     "CREATE TABLE fleet (identity INTEGER NOT NULL, confirmed INTEGER NOT NULL,"
     " trimmed INTEGER NOT NULL, dropped INTEGER NOT NULL, erased INTEGER NOT NULL);"
     "INSERT INTO fleet VALUES (random(), 0, 0, 0, 0);"
     "CREATE TABLE outbox (number INTEGER PRIMARY KEY, worth INTEGER NOT NULL, id TEXT,"
     " item BLOB NOT NULL);"
     "CREATE INDEX outbox_labels ON outbox (id) WHERE worth = 2;"
     "CREATE TABLE parts (detector TEXT NOT NULL, part INTEGER NOT NULL,"
     " version INTEGER NOT NULL, state BLOB NOT NULL, UNIQUE (detector, part));"
     "CREATE TABLE gates (name TEXT NOT NULL, identity INTEGER NOT NULL,"
     " received INTEGER NOT NULL, erased INTEGER NOT NULL, heard_ms INTEGER NOT NULL,"
     " PRIMARY KEY (name, identity)) WITHOUT ROWID;"
     "CREATE TABLE orders (number INTEGER PRIMARY KEY, seq INTEGER NOT NULL,"
     " name TEXT NOT NULL);"
     "CREATE TABLE strays (number INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL,"
     " detector INTEGER NOT NULL, id TEXT NOT NULL, state INTEGER NOT NULL,"
     " was INTEGER NOT NULL, item BLOB NOT NULL);"
     "CREATE INDEX strays_by_id ON strays (detector, id);"
     "ALTER TABLE checkpoints RENAME TO old_checkpoints;"
     "CREATE TABLE checkpoints (seq INTEGER NOT NULL, part INTEGER NOT NULL,"
     " at_ms INTEGER NOT NULL, state BLOB NOT NULL, UNIQUE (seq, part));",
     migrate_format1},
};

bool schema_stamp(struct store *store, struct error *error)
{
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %zu",
             APPLICATION_ID, COUNT_OF(MIGRATIONS));
    return sql_script(store, stamp, error);
}

static bool migrate(struct store *store, uint64_t version, struct error *error)
{
    bool good = store_begin(store, (double)time(NULL), error);
    for (; good && version < COUNT_OF(MIGRATIONS); version++) {
        const struct migration *step = &MIGRATIONS[version];
        good = sql_script(store, step->script, error) &&
               (step->convert == NULL || step->convert(store, error));
    }
    if (good && schema_stamp(store, error) && store_commit(store, error)) {
        store->version = version;
        return true;
    }
    store_rollback(store);
    return false;
}

/* A failure leaves the database as it was, so the backup would only take room. */
static bool upgrade(struct store *store, const char *folder, struct error *error)
{
    char name[64];
    struct tm utc;
    strftime(name, sizeof name, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    struct buffer path = {0};
    buffer_printf(&path, "%s/format-%" PRIu64 "-%s-%d.db", folder, store->version, name, getpid());
    uint64_t bytes = 0;
    bool saved =
        backup_make_folder(folder, error) && backup_write(store->path, path.data, &bytes, error);
    bool good = saved && migrate(store, store->version, error);
    if (saved && !good) {
        unlink(path.data);
    }
    buffer_free(&path);
    return good || FAIL_AT(error, "cannot %s; the database is unchanged",
                           saved ? "upgrade it" : "back it up before the upgrade");
}

bool schema_check(struct store *store, bool must_exist, struct error *error)
{
    uint64_t application = 0;
    uint64_t version = 0;
    uint64_t tables = 0;
    if (!sql_whole(store, "PRAGMA application_id", NULL, &application, error) ||
        !sql_whole(store, "PRAGMA user_version", NULL, &version, error) ||
        !sql_whole(store, "SELECT count(*) FROM sqlite_schema", NULL, &tables, error)) {
        return false;
    }
    if (tables == 0 && must_exist) {
        return FAIL(error, ERROR_DAMAGED,
                    "the database is damaged: it once held data and is now empty; restore it from "
                    "a backup, or delete it to start afresh");
    }
    if (application != APPLICATION_ID && (tables > 0 || application != 0 || version != 0)) {
        return FAIL(error, ERROR_DAMAGED, "this is another program's database");
    }
    if (version > COUNT_OF(MIGRATIONS)) {
        return FAIL(error, ERROR_DAMAGED,
                    "the database has schema version %" PRIu64
                    ", from a newer release; this one reads up to %zu",
                    version, COUNT_OF(MIGRATIONS));
    }
    store->version = version;
    return true;
}

bool schema_is_current(const struct store *store)
{
    return store->version == COUNT_OF(MIGRATIONS);
}

bool schema_prepare(struct store *store, const char *backup_folder, struct error *error)
{
    /* Zeroing deleted rows would cost a write for each; erase_remnants does it when it matters.
     * Each page costs two system calls in the WAL and two more to leave it, so they are large. */
    return sql_script(store,
                      "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;"
                      "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
                      "PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -16384",
                      error) &&
           (schema_is_current(store) ||
            (store->version == 0 ? migrate(store, 0, error)
                                 : upgrade(store, backup_folder, error)));
}
