/* Running statements on a store. Private to storage/. */
#ifndef STORAGE_SQL_H
#define STORAGE_SQL_H

#include <sqlite3.h>
#include <stdint.h>

#include "base/buffer.h"
#include "fleet/item.h"
#include "storage/ids.h"
#include "storage/store.h"

enum { BUSY_TIMEOUT_MS = 5000 };

struct prepared {
    const char *text;
    sqlite3_stmt *statement;
};

/* Read afresh after a rollback. */
struct outbox_counts {
    bool loaded;
    uint64_t newest, rows;
    uint64_t confirmed, backlog;
};

struct store {
    sqlite3 *db;
    int lock;         /* -1 for a reader */
    uint64_t version; /* of the schema, when it was opened */
    char *path;
    bool is_cramped;    /* there was no room for the WAL's index, so it is open only to be read */
    bool owes_rollback; /* the last one failed, so its transaction is still open */
    int (*show_progress)(void *context);
    void *watcher;
    VEC(struct prepared) prepared;
    struct id_index ids[ID_TABLES];
    struct decision_counts decision_counts;
    struct outbox_counts outbox;
    int64_t now_ms;
};

struct sql_value {
    enum { SQL_END, SQL_WHOLE, SQL_REAL, SQL_TEXT, SQL_BYTES } type;
    union {
        uint64_t whole;
        double real;
        const char *text; /* may be NULL */
        const struct buffer *bytes;
    };
};

#define WHOLE(value)                          \
    {                                         \
        SQL_WHOLE, .whole = (uint64_t)(value) \
    }
#define REAL(value)               \
    {                             \
        SQL_REAL, .real = (value) \
    }
#define TEXT(value)               \
    {                             \
        SQL_TEXT, .text = (value) \
    }
#define BYTES(value)                \
    {                               \
        SQL_BYTES, .bytes = (value) \
    }
#define VALUES(...) ((const struct sql_value[]){__VA_ARGS__, {SQL_END, {0}}})

/* Called for each row. Returning false, with the error set, stops the query. */
typedef bool sql_row_reader(sqlite3_stmt *row, void *context, struct error *error);

/* Runs one statement to its end and resets it, so no reader is ever left holding the WAL open.
 * `text` must be a literal: its address is the key under which it stays prepared. */
bool sql_query(struct store *store, const char *text, const struct sql_value *values,
               sql_row_reader *read, void *context, struct error *error);
bool sql_run(struct store *store, const char *text, const struct sql_value *values,
             struct error *error);
/* The first column of the last row. `whole` is left alone if there is no row. */
bool sql_whole(struct store *store, const char *text, const struct sql_value *values,
               uint64_t *whole, struct error *error);
/* The same for text, which is appended. */
bool sql_text(struct store *store, const char *text, const struct sql_value *values,
              struct buffer *out, struct error *error);
/* Runs several statements, without keeping them. */
bool sql_script(struct store *store, const char *text, struct error *error);
/* Describes the connection's last failure. */
void sql_complain(const struct store *store, struct error *error);

/* The path as SQLite must be given it. The caller frees it. */
char *sql_file_name(const char *path);

uint64_t column_whole(sqlite3_stmt *row, int column);
/* "" for NULL. Valid until the next row. */
const char *column_text(sqlite3_stmt *row, int column);
/* Fills a zeroed item, which the caller frees even if it is damaged. */
bool column_item(sqlite3_stmt *row, int column, struct item *item);

/* Replaces the buffer's content. */
void column_bytes(sqlite3_stmt *row, int column, struct buffer *bytes);

#endif
