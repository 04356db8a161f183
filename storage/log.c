#include "storage/log.h"

#include <inttypes.h>

#include "base/hash.h"
#include "storage/sql.h"

static uint64_t body_digest(const struct entry *entry)
{
    return hash_bytes(buffer_text(&entry->body), entry->body.length);
}

/* SQLite notices a damaged page, but not a changed byte within a row. */
static uint32_t checksum(const struct entry *entry)
{
    uint64_t header = entry->corrects << 16 | entry->kind << 8 | entry->was << 4 | entry->label;
    return (uint32_t)hash_mix(body_digest(entry) ^ header);
}

enum log_result log_append(struct store *store, struct entry *entry, struct error *error)
{
    if (!sql_run(store, "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                 VALUES(WHOLE(store->now_ms), WHOLE(entry->kind), TEXT(entry->id),
                        WHOLE(entry->label), WHOLE(entry->was), WHOLE(entry->corrects),
                        BYTES(&entry->body), WHOLE(checksum(entry))),
                 error)) {
        return LOG_FAILED;
    }
    entry->seq = (uint64_t)sqlite3_last_insert_rowid(store->db);
    return LOG_ADDED;
}

/* What is known about an id that has had a label. `seq` is 0 if it has had none. */
struct example {
    uint64_t seq, digest, label_seq;
    enum label first_label, label;
};

static bool read_example(sqlite3_stmt *row, void *example, struct error *error)
{
    (void)error;
    *(struct example *)example =
        (struct example){column_whole(row, 0), column_whole(row, 1), column_whole(row, 2),
                         (enum label)column_whole(row, 3), (enum label)column_whole(row, 4)};
    return true;
}

static bool find_example(struct store *store, const char *id, struct example *example,
                         struct error *error)
{
    *example = (struct example){0};
    return id == NULL ||
           sql_query(store,
                     "SELECT seq, digest, label_seq, first_label, label FROM examples WHERE id = ?",
                     VALUES(TEXT(id)), read_example, example, error);
}

static enum log_result append_example(struct store *store, struct entry *entry, struct error *error)
{
    entry->kind = ENTRY_EXAMPLE;
    bool added =
        log_append(store, entry, error) == LOG_ADDED &&
        (entry->id == NULL || sql_run(store, "INSERT INTO examples VALUES (?1, ?2, ?3, ?4, ?4, ?2)",
                                      VALUES(TEXT(entry->id), WHOLE(entry->seq),
                                             WHOLE(body_digest(entry)), WHOLE(entry->label)),
                                      error));
    return added ? LOG_ADDED : LOG_FAILED;
}

enum log_result log_add_example(struct store *store, struct entry *entry, struct error *error)
{
    struct example known;
    if (!find_example(store, entry->id, &known, error)) {
        return LOG_FAILED;
    }
    if (known.seq == 0) {
        return append_example(store, entry, error);
    }
    bool same_body = known.digest == body_digest(entry);
    if (same_body && (entry->label == known.first_label || entry->label == known.label)) {
        entry->seq = entry->label == known.first_label ? known.seq : known.label_seq;
        return LOG_REPEATED;
    }
    error_set(error, ERROR_CONFLICT, "the id \"%.200s\" was already learned with %s", entry->id,
              same_body ? "the other label; the label op corrects one" : "other content");
    return LOG_FAILED;
}

static bool read_body(sqlite3_stmt *row, void *entry, struct error *error)
{
    (void)error;
    column_bytes(row, 0, &((struct entry *)entry)->body);
    return true;
}

static enum log_result label_scored(struct store *store, struct entry *entry, struct error *error)
{
    if (!sql_query(store, "SELECT body FROM decisions WHERE id = ? ORDER BY number DESC LIMIT 1",
                   VALUES(TEXT(entry->id)), read_body, entry, error)) {
        return LOG_FAILED;
    }
    if (entry->body.length == 0) {
        error_set(error, ERROR_UNKNOWN_ID,
                  "no situation with the id \"%.200s\" was scored or learned", entry->id);
        return LOG_FAILED;
    }
    if (entry->label != LABEL_NONE) {
        return append_example(store, entry, error);
    }
    /* There is no label to withdraw, as the log stands. */
    return sql_whole(store, "SELECT max(seq) FROM log", NULL, &entry->seq, error) ? LOG_REPEATED
                                                                                  : LOG_FAILED;
}

enum log_result log_add_label(struct store *store, struct entry *entry, struct error *error)
{
    struct example known;
    if (!find_example(store, entry->id, &known, error)) {
        return LOG_FAILED;
    }
    if (known.seq == 0) {
        return label_scored(store, entry, error);
    }
    if (known.label == entry->label) {
        entry->seq = known.label_seq;
        return LOG_REPEATED;
    }
    entry->kind = ENTRY_CORRECTION;
    entry->was = known.label;
    entry->corrects = known.seq;
    if (!sql_query(store, "SELECT body FROM log WHERE seq = ?", VALUES(WHOLE(known.seq)), read_body,
                   entry, error)) {
        return LOG_FAILED;
    }
    if (body_digest(entry) != known.digest) {
        error_set(error, ERROR_DAMAGED, "entry %" PRIu64 " of the log is damaged", known.seq);
        return LOG_FAILED;
    }
    bool added = log_append(store, entry, error) == LOG_ADDED &&
                 sql_run(store, "UPDATE examples SET label = ?, label_seq = ? WHERE id = ?",
                         VALUES(WHOLE(entry->label), WHOLE(entry->seq), TEXT(entry->id)), error);
    return added ? LOG_ADDED : LOG_FAILED;
}

struct reading_place {
    struct entry entry;
    log_reader *read;
    void *context;
};

static bool read_entry(sqlite3_stmt *row, void *context, struct error *error)
{
    struct reading_place *place = context;
    struct entry *entry = &place->entry;
    if (column_whole(row, 0) != ++entry->seq) {
        return FAIL(error, ERROR_DAMAGED, "entry %" PRIu64 " of the log is missing", entry->seq);
    }
    free(entry->id);
    entry->kind = (enum entry_kind)column_whole(row, 1);
    entry->id = column_text(row, 2)[0] != '\0' ? mem_text(column_text(row, 2)) : NULL;
    entry->label = (enum label)column_whole(row, 3);
    entry->was = (enum label)column_whole(row, 4);
    entry->corrects = column_whole(row, 5);
    column_bytes(row, 6, &entry->body);
    if (column_whole(row, 7) != checksum(entry)) {
        return FAIL(error, ERROR_DAMAGED, "entry %" PRIu64 " of the log is damaged", entry->seq);
    }
    return place->read(entry, place->context, error);
}

bool log_read_after(struct store *store, uint64_t seq, log_reader *read, void *context,
                    struct error *error)
{
    struct reading_place place = {{.seq = seq}, read, context};
    bool good = sql_query(store,
                          "SELECT seq, kind, id, label, was, corrects, body, checksum FROM log "
                          "WHERE seq > ? ORDER BY seq",
                          VALUES(WHOLE(seq)), read_entry, &place, error);
    entry_free(&place.entry);
    return good;
}
