#include "storage/timelines.h"

#include "detector/roster.h"
#include "storage/sql.h"

bool events_write(struct store *store, uint32_t detector, const struct event_run *run,
                  struct error *error)
{
    return sql_run(store, "INSERT INTO events VALUES (?, ?, ?)",
                   VALUES(WHOLE(detector), WHOLE(run->first), BYTES(&run->records)), error);
}

bool timelines_write(struct store *store, uint32_t detector, struct timelines *timelines,
                     struct error *error)
{
    bool good =
        sql_run(store, "DELETE FROM timelines WHERE detector = ?", VALUES(WHOLE(detector)),
                error) &&
        sql_run(store, "DELETE FROM events WHERE detector = ? AND first <= ?",
                VALUES(WHOLE(detector), WHOLE(timelines_status(timelines).arrivals)), error);
    struct buffer bytes = {0};
    for (size_t part = 0, next = 0; good && next != TIMELINES_END; part++) {
        buffer_truncate(&bytes, 0);
        timelines_save_part(timelines, &next, &bytes);
        good = sql_run(store, "INSERT INTO timelines VALUES (?, ?, ?)",
                       VALUES(WHOLE(detector), WHOLE(part), BYTES(&bytes)), error);
    }
    buffer_free(&bytes);
    return good;
}

struct timelines_reader {
    struct stored_timelines *stored;
    size_t next;
    struct buffer bytes;
};

static bool read_part(sqlite3_stmt *row, void *context, struct error *error)
{
    struct timelines_reader *reader = context;
    column_bytes(row, 0, &reader->bytes);
    return reader->next != TIMELINES_END
               ? timelines_load_part(reader->stored->timelines, &reader->next, &reader->bytes,
                                     error)
               : FAIL(error, ERROR_DAMAGED, "the timelines have too many parts");
}

static bool read_run(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct timelines_reader *reader = context;
    column_bytes(row, 1, &reader->bytes);
    reader->stored->unsaved_bytes += reader->bytes.length;
    reader->stored->is_damaged |=
        !timelines_replay(reader->stored->timelines, column_whole(row, 0), &reader->bytes);
    return true;
}

/* Traffic soon fills them again, so damage here is no reason to refuse the database. */
bool timelines_read(struct store *store, uint32_t detector, struct stored_timelines *stored,
                    struct error *error)
{
    *stored = (struct stored_timelines){.timelines = timelines_new()};
    struct timelines_reader reader = {.stored = stored};
    bool good = sql_query(store, "SELECT state FROM timelines WHERE detector = ? ORDER BY part",
                          VALUES(WHOLE(detector)), read_part, &reader, error);
    if (good ? reader.next != 0 && reader.next != TIMELINES_END : error->code == ERROR_DAMAGED) {
        timelines_free(stored->timelines);
        *stored = (struct stored_timelines){timelines_new(), .is_damaged = true};
        good = true;
    }
    if (good &&
        !sql_query(store, "SELECT first, records FROM events WHERE detector = ? ORDER BY rowid",
                   VALUES(WHOLE(detector)), read_run, &reader, error)) {
        good = stored->is_damaged = error->code == ERROR_DAMAGED;
    }
    buffer_free(&reader.bytes);
    return good;
}

bool timelines_erase(struct store *store, const struct erasure *erasure, uint64_t *erased,
                     struct error *error)
{
    bool good = true;
    for (uint32_t detector = 0; good && detector < MAX_DETECTORS; detector++) {
        struct stored_timelines stored;
        good = timelines_read(store, detector, &stored, error);
        if (good && (stored.is_damaged || timelines_status(stored.timelines).arrivals > 0)) {
            *erased += timelines_forget(stored.timelines, erasure);
            good = timelines_write(store, detector, stored.timelines, error);
        }
        timelines_free(stored.timelines);
    }
    return good && sql_run(store, "DELETE FROM events", NULL, error);
}
