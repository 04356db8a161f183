#include "storage/fleet.h"

#include "storage/erase.h"
#include "storage/sql.h"

bool fleet_identity(struct store *store, uint64_t *identity, struct error *error)
{
    return sql_whole(store, "SELECT identity FROM fleet", NULL, identity, error);
}

static bool read_gate(sqlite3_stmt *row, void *gates, struct error *error)
{
    (void)error;
    VEC_PUSH((gate_records *)gates,
             (struct gate_record){mem_text(column_text(row, 0)), column_whole(row, 1),
                                  column_whole(row, 2), column_whole(row, 3),
                                  sqlite3_column_double(row, 4) / 1000});
    return true;
}

bool gates_read(struct store *store, gate_records *gates, struct error *error)
{
    return sql_query(store, "SELECT name, identity, received, erased, heard_ms FROM gates", NULL,
                     read_gate, gates, error);
}

bool gates_write(struct store *store, const struct gate_record *gate, struct error *error)
{
    return sql_run(store, "INSERT OR REPLACE INTO gates VALUES (?, ?, ?, ?, ?)",
                   VALUES(TEXT(gate->name), WHOLE(gate->identity), WHOLE(gate->received),
                          WHOLE(gate->erased), WHOLE(gate->heard_s * 1000)),
                   error);
}

/* The clock keeps the numbers rising across a restore. */
bool orders_add(struct store *store, const char *name, uint64_t seq, struct error *error)
{
    return sql_run(store,
                   "UPDATE fleet SET erased = 1 + max(erased, ?,"
                   " (SELECT coalesce(max(erased), 0) FROM gates))",
                   VALUES(WHOLE(store->now_ms)), error) &&
           sql_run(store, "INSERT INTO orders SELECT erased, ?, ? FROM fleet",
                   VALUES(WHOLE(seq), TEXT(name)), error);
}

static bool read_order(sqlite3_stmt *row, void *orders, struct error *error)
{
    (void)error;
    VEC_PUSH((order_list *)orders, (struct order){column_whole(row, 0), column_whole(row, 1),
                                                  mem_text(column_text(row, 2))});
    return true;
}

bool orders_read(struct store *store, order_list *orders, struct error *error)
{
    return sql_query(store, "SELECT number, seq, name FROM orders ORDER BY number", NULL,
                     read_order, orders, error);
}

bool orders_remove(struct store *store, uint64_t number, struct error *error)
{
    return sql_run(store, "DELETE FROM orders WHERE number <= ?", VALUES(WHOLE(number)), error) &&
           erase_expect_remnants(store, error);
}

bool orders_note_done(struct store *store, uint64_t number, struct error *error)
{
    return sql_run(store, "UPDATE fleet SET erased = ?", VALUES(WHOLE(number)), error);
}

bool parts_write(struct store *store, const char *detector, size_t part, const struct buffer *bytes,
                 struct error *error)
{
    return sql_run(store, "INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?)",
                   VALUES(TEXT(detector), WHOLE(part), WHOLE(FLEET_VERSION), BYTES(bytes)), error);
}

static bool read_part(sqlite3_stmt *row, void *edition, struct error *error)
{
    struct buffer bytes = {0};
    column_bytes(row, 1, &bytes);
    if (column_whole(row, 0) < PARTS) {
        edition_take(edition, column_whole(row, 0), &bytes, error);
    }
    buffer_free(&bytes);
    return true;
}

bool parts_read(struct store *store, const char *detector, struct edition *edition,
                struct error *error)
{
    return sql_query(store, "SELECT part, state FROM parts WHERE detector = ? AND version = ?",
                     VALUES(TEXT(detector), WHOLE(FLEET_VERSION)), read_part, edition, error);
}

static bool read_name(sqlite3_stmt *row, void *names, struct error *error)
{
    (void)error;
    VEC_PUSH((field_list *)names, mem_text(column_text(row, 0)));
    return true;
}

bool parts_keep_only(struct store *store, const field_list *detectors, struct error *error)
{
    field_list stored = {0};
    bool good =
        sql_query(store, "SELECT DISTINCT detector FROM parts", NULL, read_name, &stored, error);
    for (size_t i = 0; good && i < stored.count; i++) {
        bool stays = false;
        for (size_t j = 0; j < detectors->count; j++) {
            stays = stays || strcmp(detectors->items[j], stored.items[i]) == 0;
        }
        good = stays || sql_run(store, "DELETE FROM parts WHERE detector = ?",
                                VALUES(TEXT(stored.items[i])), error);
    }
    fields_free(&stored);
    return good;
}
