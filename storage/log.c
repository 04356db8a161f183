#include "storage/log.h"

#include <inttypes.h>

#include "base/hash.h"
#include "storage/sql.h"

/* SQLite notices a damaged page, but not a changed byte within a row. */
static uint32_t checksum(const struct entry *entry)
{
    const struct selection *selection = &entry->selection;
    uint64_t header = entry->corrects << 24 | entry->detector << 16 | entry->kind << 8 |
                      entry->was << 4 | entry->label;
    uint64_t chosen = hash_mix(selection->alarms << 2 | selection->kind) + selection->others +
                      hash_mix(selection->own_alarms << 32 | selection->own_others) +
                      (uint64_t)(selection->audit_share * 0x1p53);
    uint64_t id = entry->id != NULL ? hash_bytes(entry->id, strlen(entry->id)) : 0;
    uint64_t features =
        entry->features.length > 0 ? hash_bytes(entry->features.data, entry->features.length) : 0;
    return (uint32_t)hash_mix(hash_bytes(buffer_text(&entry->body), entry->body.length) ^ features ^
                              header ^ hash_mix(chosen + id));
}

enum log_result log_append(struct store *store, struct entry *entry, struct error *error)
{
    struct buffer selection = {0};
    if (entry->selection.kind != SELECTION_NONE) {
        struct archive archive = archive_saver(&selection);
        selection_archive(&archive, &entry->selection);
    }
    bool added =
        sql_run(store, "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                VALUES(WHOLE(store->now_ms), WHOLE(entry->detector), WHOLE(entry->kind),
                       TEXT(entry->id), WHOLE(entry->label), WHOLE(entry->was),
                       WHOLE(entry->corrects), BYTES(&selection), BYTES(&entry->body),
                       WHOLE(checksum(entry)), BYTES(&entry->features), REAL(entry->served)),
                error);
    buffer_free(&selection);
    if (!added) {
        return LOG_FAILED;
    }
    entry->seq = (uint64_t)sqlite3_last_insert_rowid(store->db);
    entry->at_s = (double)store->now_ms / 1000;
    return LOG_ADDED;
}

bool log_replace(struct store *store, const struct entry *entry, struct error *error)
{
    return sql_run(store,
                   "UPDATE log SET id = ?, body = ?, features = ?, checksum = ? WHERE seq = ?",
                   VALUES(TEXT(entry->id), BYTES(&entry->body), BYTES(&entry->features),
                          WHOLE(checksum(entry)), WHOLE(entry->seq)),
                   error);
}

struct log_cursor {
    struct entry entry;
    log_reader *read;
    void *context;
};

static bool read_entry(sqlite3_stmt *row, void *context, struct error *error)
{
    struct log_cursor *cursor = context;
    struct entry *entry = &cursor->entry;
    if (column_whole(row, 0) != ++entry->seq) {
        return FAIL(error, ERROR_DAMAGED, "entry %" PRIu64 " of the log is missing", entry->seq);
    }
    free(entry->id);
    entry->detector = (uint32_t)column_whole(row, 1);
    entry->kind = (enum entry_kind)column_whole(row, 2);
    entry->id = column_text(row, 3)[0] != '\0' ? mem_text(column_text(row, 3)) : NULL;
    entry->label = (enum label)column_whole(row, 4);
    entry->was = (enum label)column_whole(row, 5);
    entry->corrects = column_whole(row, 6);
    struct archive selection =
        archive_loader(sqlite3_column_blob(row, 7), (size_t)sqlite3_column_bytes(row, 7));
    entry->selection = (struct selection){0};
    selection_archive(&selection, &entry->selection); /* no bytes read as none */
    column_bytes(row, 8, &entry->body);
    column_bytes(row, 10, &entry->features);
    entry->served = sqlite3_column_double(row, 11);
    entry->at_s = (double)column_whole(row, 12) / 1000;
    if (column_whole(row, 9) != checksum(entry)) {
        return FAIL(error, ERROR_DAMAGED, "entry %" PRIu64 " of the log is damaged", entry->seq);
    }
    return cursor->read(entry, cursor->context, error);
}

bool log_read(struct store *store, uint64_t after, uint64_t last, log_reader *read, void *context,
              struct error *error)
{
    struct log_cursor cursor = {{.seq = after}, read, context};
    bool good = sql_query(store,
                          "SELECT seq, detector, kind, id, label, was, corrects, selection, body,"
                          " checksum, features, served, at_ms FROM log"
                          " WHERE seq > ? AND seq <= ? ORDER BY seq",
                          VALUES(WHOLE(after), WHOLE(last)), read_entry, &cursor, error);
    entry_free(&cursor.entry);
    return good;
}

bool log_last_erasure(struct store *store, uint64_t after, uint64_t *seq, struct error *error)
{
    return sql_whole(store, "SELECT max(seq) FROM log WHERE seq > ? AND kind = ?",
                     VALUES(WHOLE(after), WHOLE(ENTRY_ERASURE)), seq, error);
}
