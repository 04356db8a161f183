#include "storage/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "storage/files.h"
#include "storage/lock.h"
#include "storage/restore.h"
#include "storage/schema.h"
#include "storage/sql.h"

static char *with_suffix(const char *path, const char *suffix)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s%s", path, suffix);
    return buffer_take(&name);
}

static bool flush(const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool flushed = (descriptor >= 0 && fsync(descriptor) == 0) ||
                   FAIL(error, ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
    }
    return flushed;
}

/* Renames without replacing anything, and makes that last. */
static bool publish(const char *draft, const char *path, struct error *error)
{
    char *folder = mem_text(path);
    bool good =
        flush(draft, error) &&
        (access(path, F_OK) != 0 || FAIL(error, ERROR_CONFLICT, "%s already exists", path)) &&
        (rename(draft, path) == 0 ||
         FAIL(error, ERROR_IO, "cannot write %s: %s", path, strerror(errno))) &&
        flush(dirname(folder), error);
    free(folder);
    return good;
}

static bool read_verdict(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)context;
    return strcmp(column_text(row, 0), "ok") == 0 ||
           FAIL(error, ERROR_DAMAGED, "the database is damaged: %s", column_text(row, 0));
}

/* Sound pages are not enough: a daemon must be able to start from it. */
static bool check_copy(const char *path, struct error *error)
{
    struct store *store = store_open_to_read(path, error);
    struct restored restored = {0};
    bool good = store != NULL &&
                sql_query(store, "PRAGMA quick_check(1)", NULL, read_verdict, NULL, error) &&
                (!schema_is_current(store) || restore_roster(store, NULL, NULL, &restored, error));
    roster_free(&restored.roster);
    store_close(store);
    return good;
}

static void remove_draft(const char *draft)
{
    char *journal = with_suffix(draft, "-journal");
    unlink(draft);
    unlink(journal);
    free(journal);
}

/* Leaves a checked copy at `draft`, or nothing. */
static bool copy(const char *source, const char *draft, struct error *error)
{
    struct store *store = store_open_to_read(source, error);
    char *target = sql_file_name(draft);
    remove_draft(draft);
    bool good = store != NULL && files_create(draft, error) &&
                sql_run(store, "VACUUM INTO ?", VALUES(TEXT(target)), error) &&
                check_copy(draft, error);
    if (!good) {
        remove_draft(draft);
    }
    free(target);
    store_close(store);
    return good;
}

/* One name for each database, so that a start can find it and daemons can share a folder. */
static char *draft_in(const char *folder, const char *database)
{
    char *real = realpath(database, NULL);
    const char *name = real != NULL ? real : database;
    struct buffer draft = {0};
    buffer_printf(&draft, "%s/" DRAFT_MARK "%016" PRIx64, folder, hash_bytes(name, strlen(name)));
    free(real);
    return buffer_take(&draft);
}

void backup_discard_draft(const char *database, const char *folder)
{
    char *draft = draft_in(folder, database);
    remove_draft(draft);
    free(draft);
}

bool backup_write(const char *database, const char *path, uint64_t *bytes, struct error *error)
{
    char *folder = mem_text(path);
    char *draft = draft_in(dirname(folder), database);
    struct stat file = {0};
    bool good =
        (access(path, F_OK) != 0 || FAIL(error, ERROR_CONFLICT, "%s already exists", path)) &&
        copy(database, draft, error) && publish(draft, path, error) && stat(path, &file) == 0;
    unlink(draft);
    free(draft);
    free(folder);
    *bytes = (uint64_t)file.st_size;
    return good;
}

/* A WAL that stayed behind would be replayed into the restored database, and ruin it. */
static bool set_aside(const char *database, char **kept, struct error *error)
{
    struct buffer aside = {0};
    for (unsigned number = 1; aside.length == 0 || access(aside.data, F_OK) == 0; number++) {
        buffer_truncate(&aside, 0);
        buffer_printf(&aside, "%s" SET_ASIDE_MARK "%u", database, number);
    }
    *kept = access(database, F_OK) == 0 ? mem_text(aside.data) : NULL;
    bool good = true;
    for (const char *const *suffix = (const char *const[]){"", "-wal", "-shm", "-spool", NULL};
         good && *suffix != NULL; suffix++) {
        char *from = with_suffix(database, *suffix);
        char *to = with_suffix(aside.data, *suffix);
        good = rename(from, to) == 0 || errno == ENOENT ||
               FAIL(error, ERROR_IO, "cannot move %s: %s", from, strerror(errno));
        free(from);
        free(to);
    }
    buffer_free(&aside);
    return good;
}

/* Root may restore for the daemon's user, who owns the folder. */
static bool match_owner(const char *path, int descriptor, struct error *error)
{
    char *folder = mem_text(path);
    struct stat owner;
    bool good = geteuid() != 0 || (stat(dirname(folder), &owner) == 0 &&
                                   lchown(path, owner.st_uid, owner.st_gid) == 0 &&
                                   fchown(descriptor, owner.st_uid, owner.st_gid) == 0);
    free(folder);
    return good || FAIL(error, ERROR_IO, "cannot set the owner of %s: %s", path, strerror(errno));
}

bool backup_restore(const char *backup, const char *database, char **kept, struct error *error)
{
    *kept = NULL;
    char *draft = with_suffix(database, "~");
    int lock = lock_take(database, error);
    bool good = (lock >= 0 || FAIL_AT(error, "%s", database)) &&
                (copy(backup, draft, error) || FAIL_AT(error, "%s", backup)) &&
                match_owner(draft, lock, error) && set_aside(database, kept, error) &&
                publish(draft, database, error);
    if (lock >= 0) {
        unlink(draft);
        files_make_private(database, NULL, &(struct error){0}); /* the next start would warn */
        close(lock);
    }
    free(draft);
    return good;
}

bool backup_make_folder(const char *folder, struct error *error)
{
    return mkdir(folder, PRIVATE_FOLDER) == 0 || errno == EEXIST ||
           FAIL(error, ERROR_IO, "cannot use the backup folder %s: %s", folder, strerror(errno));
}
