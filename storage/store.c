#include "storage/store.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "storage/files.h"
#include "storage/lock.h"
#include "storage/schema.h"
#include "storage/sql.h"

enum { STEPS_BETWEEN_SIGNS = 10000 };

void store_set_up_library(const char *database)
{
    static char temporary[PATH_MAX];
    char *folder = files_folder(database);
    snprintf(temporary, sizeof temporary, "%s", folder);
    free(folder);
    sqlite3_temp_directory = temporary;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* counting takes a lock for each allocation */
}

static bool connect_to(struct store *store, const char *path, int flags, struct error *error)
{
    char *name = sql_file_name(path);
    int status = sqlite3_open_v2(name, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (status != SQLITE_OK) {
        sql_complain(store, error);
    } else {
        sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
        store_watch(store, store->show_progress, store->watcher);
    }
    free(name);
    return status == SQLITE_OK;
}

static void disconnect(struct store *store)
{
    for (size_t i = 0; i < store->prepared.count; i++) {
        sqlite3_finalize(store->prepared.items[i].statement);
    }
    store->prepared.count = 0;
    sqlite3_close(store->db);
    store->db = NULL;
}

/* Even reading needs the WAL's index, which is a file unless other connections are locked out. */
static bool connect_cramped(struct store *store, struct error *error)
{
    disconnect(store);
    store->is_cramped = true;
    return connect_to(store, store->path, SQLITE_OPEN_READWRITE, error) &&
           sql_script(store, "PRAGMA locking_mode = EXCLUSIVE", error) &&
           schema_check(store, true, error) &&
           (schema_is_current(store) ||
            FAIL(error, ERROR_DISK_FULL, "the disk is full, so the database cannot be upgraded"));
}

static bool leave_cramped(struct store *store, struct error *error)
{
    disconnect(store);
    store->is_cramped = false;
    bool good = connect_to(store, store->path, SQLITE_OPEN_READWRITE, error) &&
                schema_check(store, true, error) && schema_prepare(store, NULL, error);
    if (!good) {
        connect_cramped(store, &(struct error){0});
    }
    return good;
}

static bool open_database(struct store *store, const char *path, const char *backup_folder,
                          struct error *error)
{
    bool has_served = false;
    if (!lock_read_service(store->lock, path, &has_served, error) || !files_create(path, error)) {
        return false;
    }
    if (!connect_to(store, path, SQLITE_OPEN_READWRITE, error) ||
        !schema_check(store, has_served, error) || !schema_prepare(store, backup_folder, error)) {
        return error->code == ERROR_DISK_FULL && connect_cramped(store, &(struct error){0});
    }
    return has_served || lock_record_service(store->lock, error);
}

struct store *store_open(const char *path, const char *backup_folder, struct error *error)
{
    struct store *store = mem_alloc(1, sizeof *store);
    store->path = mem_text(path);
    store->lock = lock_take(path, error);
    if (store->lock < 0 || !open_database(store, path, backup_folder, error)) {
        error_locate(error, "%s", path);
        store_close(store);
        return NULL;
    }
    return store;
}

struct store *store_open_to_read(const char *path, struct error *error)
{
    struct store *store = mem_alloc(1, sizeof *store);
    store->lock = -1;
    if (!connect_to(store, path, SQLITE_OPEN_READONLY, error) ||
        !schema_check(store, true, error)) {
        store_close(store);
        return NULL;
    }
    return store;
}

void store_close(struct store *store)
{
    if (store == NULL) {
        return;
    }
    disconnect(store);
    free(store->prepared.items);
    free(store->path);
    ids_discard(store);
    if (store->lock >= 0) {
        close(store->lock);
    }
    free(store);
}

bool store_begin(struct store *store, double now_s, struct error *error)
{
    store->now_ms = (int64_t)(now_s * 1000);
    return (!store->is_cramped || leave_cramped(store, error)) &&
           sql_run(store, "BEGIN IMMEDIATE", NULL, error);
}

bool store_probe(struct store *store, struct error *error)
{
    bool good = store_begin(store, (double)store->now_ms / 1000, error) &&
                schema_stamp(store, error) && sql_run(store, "COMMIT", NULL, error);
    store_rollback(store);
    return good;
}

bool store_commit(struct store *store, struct error *error)
{
    if (!sql_run(store, "COMMIT", NULL, error)) {
        /* After a failed sync the WAL still holds the whole transaction, and a crash would bring
         * it back, unless another is written over it. */
        store_rollback(store);
        if (schema_is_current(store)) {
            store_probe(store, &(struct error){0});
        }
        return false;
    }
    ids_conclude(store, true);
    return true;
}

void store_rollback(struct store *store)
{
    struct error unused;
    store->owes_rollback = false;
    /* SQLite has often rolled back by itself. */
    if (store->db != NULL && !sqlite3_get_autocommit(store->db)) {
        sql_run(store, "ROLLBACK", NULL, &unused);
        store->owes_rollback = !sqlite3_get_autocommit(store->db);
    }
    ids_conclude(store, false);
    store->outbox.loaded = false;
}

void store_watch(struct store *store, int (*show_progress)(void *context), void *context)
{
    store->show_progress = show_progress;
    store->watcher = context;
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_SIGNS, show_progress, context);
}

bool store_used_bytes(struct store *store, uint64_t *bytes, struct error *error)
{
    return sql_whole(store,
                     "SELECT (page_count - freelist_count) * page_size"
                     " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                     NULL, bytes, error);
}
