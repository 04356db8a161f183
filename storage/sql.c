#include "storage/sql.h"

#include <errno.h>

void sql_complain(const struct store *store, struct error *error)
{
    /* sqlite3_system_errno is not set when it is the commit that fails. */
    int last_errno = errno;
    int code = sqlite3_errcode(store->db) & 0xff;
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? last_errno : 0;
    if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
        error_set(error, ERROR_DISK_FULL, "the disk is full, so nothing can be stored");
    } else if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        error_set(error, ERROR_DAMAGED, "the database is damaged: %s", sqlite3_errmsg(store->db));
    } else {
        error_set(error, ERROR_IO, "database error: %s%s%s", sqlite3_errmsg(store->db),
                  cause != 0 ? ": " : "", cause != 0 ? strerror(cause) : "");
    }
}

static sqlite3_stmt *prepare(struct store *store, const char *text)
{
    for (size_t i = 0; i < store->prepared.count; i++) {
        if (store->prepared.items[i].text == text) {
            return store->prepared.items[i].statement;
        }
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v3(store->db, text, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) ==
        SQLITE_OK) {
        VEC_PUSH(&store->prepared, (struct prepared){text, statement});
    }
    return statement;
}

static int bind(sqlite3_stmt *statement, int position, struct sql_value value)
{
    switch (value.type) {
    case SQL_WHOLE:
        return sqlite3_bind_int64(statement, position, (sqlite3_int64)value.whole);
    case SQL_REAL:
        return sqlite3_bind_double(statement, position, value.real);
    case SQL_TEXT:
        return sqlite3_bind_text(statement, position, value.text, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, position, buffer_text(value.bytes),
                                   value.bytes->length, SQLITE_STATIC);
    }
}

/* Nothing may see the rows of a transaction that was given up. */
static bool settle_rollback(struct store *store, struct error *error)
{
    if (store->owes_rollback) {
        store_rollback(store);
    }
    return !store->owes_rollback ||
           FAIL(error, ERROR_IO, "database error: a failed transaction cannot be rolled back");
}

bool sql_query(struct store *store, const char *text, const struct sql_value *values,
               sql_row_reader *read, void *context, struct error *error)
{
    if (!settle_rollback(store, error)) {
        return false;
    }
    sqlite3_stmt *statement = prepare(store, text);
    int status = statement != NULL ? SQLITE_OK : SQLITE_ERROR;
    for (int i = 0; status == SQLITE_OK && values != NULL && values[i].type != SQL_END; i++) {
        status = bind(statement, i + 1, values[i]);
    }
    bool reading = status == SQLITE_OK;
    errno = 0;
    while (reading && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        reading = read == NULL || read(statement, context, error);
    }
    if (status != SQLITE_DONE && status != SQLITE_ROW) {
        sql_complain(store, error);
    }
    /* A column that could not be read for lack of memory looks empty, and its row damaged. */
    if (sqlite3_reset(statement) == SQLITE_NOMEM) {
        sql_complain(store, error);
    }
    return status == SQLITE_DONE;
}

bool sql_run(struct store *store, const char *text, const struct sql_value *values,
             struct error *error)
{
    return sql_query(store, text, values, NULL, NULL, error);
}

static bool read_whole(sqlite3_stmt *row, void *whole, struct error *error)
{
    (void)error;
    *(uint64_t *)whole = column_whole(row, 0);
    return true;
}

bool sql_whole(struct store *store, const char *text, const struct sql_value *values,
               uint64_t *whole, struct error *error)
{
    return sql_query(store, text, values, read_whole, whole, error);
}

static bool read_text(sqlite3_stmt *row, void *out, struct error *error)
{
    (void)error;
    buffer_puts(out, column_text(row, 0));
    return true;
}

bool sql_text(struct store *store, const char *text, const struct sql_value *values,
              struct buffer *out, struct error *error)
{
    return sql_query(store, text, values, read_text, out, error);
}

bool sql_script(struct store *store, const char *text, struct error *error)
{
    if (!settle_rollback(store, error)) {
        return false;
    }
    errno = 0;
    if (sqlite3_exec(store->db, text, NULL, NULL, NULL) != SQLITE_OK) {
        sql_complain(store, error);
        return false;
    }
    return true;
}

/* The prefix stops SQLite from taking a name such as :memory: for anything but a file. */
char *sql_file_name(const char *path)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    return buffer_take(&name);
}

uint64_t column_whole(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

const char *column_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text != NULL ? (const char *)text : "";
}

void column_bytes(sqlite3_stmt *row, int column, struct buffer *bytes)
{
    const void *blob = sqlite3_column_blob(row, column);
    buffer_truncate(bytes, 0);
    buffer_append(bytes, blob, (size_t)sqlite3_column_bytes(row, column));
}

bool column_item(sqlite3_stmt *row, int column, struct item *item)
{
    const void *bytes = sqlite3_column_blob(row, column);
    struct archive archive = archive_loader(bytes, (size_t)sqlite3_column_bytes(row, column));
    item_archive(&archive, item);
    return !archive.failed;
}
