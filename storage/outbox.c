#include "storage/outbox.h"

#include "storage/decision_retention.h"
#include "storage/sql.h"

/* The values are stored. */
enum worth { WORTH_QUIET, WORTH_FLAGGED, WORTH_KEEPING };

/* Room is made for this part of the rows at a time, since finding them may take a scan. */
enum { TRIM_PARTS = 32 };

static bool count_between(struct store *store, uint64_t after, uint64_t last, uint64_t *count,
                          struct error *error)
{
    return sql_whole(store, "SELECT count(*) FROM outbox WHERE number > ? AND number <= ?",
                     VALUES(WHOLE(after), WHOLE(last)), count, error);
}

static bool load(struct store *store, struct error *error)
{
    struct outbox_counts *counts = &store->outbox;
    counts->loaded =
        counts->loaded ||
        (sql_whole(store, "SELECT confirmed FROM fleet", NULL, &counts->confirmed, error) &&
         sql_whole(store,
                   "SELECT max(confirmed, trimmed, ?,"
                   " (SELECT coalesce(max(number), 0) FROM outbox)) FROM fleet",
                   VALUES(WHOLE(counts->newest)), &counts->newest, error) &&
         count_between(store, 0, INT64_MAX, &counts->rows, error) &&
         count_between(store, counts->confirmed, INT64_MAX, &counts->backlog, error));
    return counts->loaded;
}

static enum worth worth_of(const struct item *item)
{
    if (item->kind != ITEM_DECISION) {
        return WORTH_KEEPING;
    }
    return item->decision.selection.kind == SELECTION_QUIET ? WORTH_QUIET : WORTH_FLAGGED;
}

bool outbox_add(struct store *store, struct item *item, struct error *error)
{
    struct outbox_counts *counts = &store->outbox;
    if (!load(store, error)) {
        return false;
    }
    uint64_t now_us = (uint64_t)store->now_ms * 1000;
    item->number = counts->newest = now_us > counts->newest ? now_us : counts->newest + 1;
    counts->rows++;
    counts->backlog++;
    struct buffer bytes = {0};
    struct archive archive = archive_saver(&bytes);
    item_archive(&archive, item);
    bool added = sql_run(
        store, "INSERT INTO outbox VALUES (?, ?, ?, ?)",
        VALUES(WHOLE(item->number), WHOLE(worth_of(item)), TEXT(item_id(item)), BYTES(&bytes)),
        error);
    buffer_free(&bytes);
    return added;
}

static bool read_state(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct outbox_state *state = context;
    state->trimmed = column_whole(row, 0);
    state->dropped = column_whole(row, 1);
    state->erased = column_whole(row, 2);
    return true;
}

bool outbox_state(struct store *store, struct outbox_state *state, struct error *error)
{
    if (!load(store, error)) {
        return false;
    }
    *state = (struct outbox_state){.confirmed = store->outbox.confirmed,
                                   .backlog = store->outbox.backlog};
    return sql_query(store, "SELECT trimmed, dropped, erased FROM fleet", NULL, read_state, state,
                     error);
}

uint64_t outbox_backlog(const struct store *store)
{
    return store->outbox.backlog;
}

bool outbox_confirm(struct store *store, uint64_t number, struct error *error)
{
    struct outbox_counts *counts = &store->outbox;
    uint64_t gained = 0;
    uint64_t lost = 0;
    if (!load(store, error) || !count_between(store, counts->confirmed, number, &gained, error) ||
        !count_between(store, number, counts->confirmed, &lost, error)) {
        return false;
    }
    counts->backlog += lost - gained;
    counts->confirmed = number;
    counts->newest = number > counts->newest ? number : counts->newest;
    return true;
}

struct reading {
    uint64_t last;
    size_t enough_bytes;
    struct buffer *content;
};

static bool read_item(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct reading *reading = context;
    const void *bytes = sqlite3_column_blob(row, 1);
    reading->last = column_whole(row, 0);
    items_append(reading->content, reading->last, bytes, (size_t)sqlite3_column_bytes(row, 1));
    return reading->content->length < reading->enough_bytes;
}

bool outbox_read(struct store *store, uint64_t *number, size_t enough_bytes, struct buffer *content,
                 struct error *error)
{
    struct reading reading = {*number, enough_bytes, content};
    bool good = sql_query(store, "SELECT number, item FROM outbox WHERE number > ? ORDER BY number",
                          VALUES(WHOLE(*number)), read_item, &reading, error) ||
                content->length >= enough_bytes;
    *number = reading.last;
    return good;
}

/* Deletes up to `most` rows, of those before `before`. */
static bool cut(struct store *store, uint64_t most, uint64_t before, struct error *error)
{
    struct outbox_counts *counts = &store->outbox;
    uint64_t wanted = most < MOST_DELETED_AT_ONCE ? most : MOST_DELETED_AT_ONCE;
    uint64_t last = 0;
    if (!sql_whole(store,
                   "SELECT max(number) FROM (SELECT number FROM outbox"
                   " WHERE number <= min(?, ? - 1) ORDER BY number LIMIT ?)",
                   VALUES(WHOLE(counts->confirmed), WHOLE(before), WHOLE(wanted)), &last, error) ||
        !sql_run(store, "DELETE FROM outbox WHERE number <= ?", VALUES(WHOLE(last)), error)) {
        return false;
    }
    uint64_t deleted = (uint64_t)sqlite3_changes(store->db);
    uint64_t dropped = 0;
    for (enum worth worth = WORTH_QUIET; worth < WORTH_KEEPING && deleted + dropped < wanted;
         worth++) {
        if (!sql_run(store,
                     "DELETE FROM outbox WHERE number IN (SELECT number FROM outbox AS old"
                     " WHERE number < ? AND worth = ? AND NOT EXISTS"
                     " (SELECT 1 FROM outbox WHERE worth = 2 AND id = old.id)"
                     " ORDER BY number LIMIT ?)",
                     VALUES(WHOLE(before), WHOLE(worth), WHOLE(wanted - deleted - dropped)),
                     error)) {
            return false;
        }
        dropped += (uint64_t)sqlite3_changes(store->db);
    }
    counts->rows -= deleted + dropped;
    counts->backlog -= dropped;

    return deleted + dropped == 0 ||
           sql_run(store, "UPDATE fleet SET trimmed = max(trimmed, ?), dropped = dropped + ?",
                   VALUES(WHOLE(last), WHOLE(dropped)), error);
}

bool outbox_trim(struct store *store, const struct retention *limits, bool *more,
                 struct error *error)
{
    const struct outbox_counts *counts = &store->outbox;
    uint64_t bytes = 0;
    uint64_t exempt = 0; /* as checkpoints are */
    if (!load(store, error) || !store_used_bytes(store, &bytes, error) ||
        !sql_whole(store,
                   "SELECT (SELECT total(length(state)) FROM parts)"
                   " + (SELECT total(length(state)) FROM checkpoints)",
                   NULL, &exempt, error)) {
        return false;
    }
    uint64_t rows = counts->rows;
    uint64_t excess = limits->decisions > 0 && counts->rows > limits->decisions
                          ? counts->rows - limits->decisions
                          : 0;
    bool is_over = excess > 0 || (limits->bytes > 0 && bytes > limits->bytes + exempt);
    double oldest_us = ((double)store->now_ms - limits->days * 86400e3) * 1000;
    bool good = sql_run(store, "UPDATE fleet SET confirmed = ?1 WHERE confirmed != ?1",
                        VALUES(WHOLE(counts->confirmed)), error) &&
                (!is_over ||
                 cut(store, excess + 1 + (counts->rows - excess) / TRIM_PARTS, INT64_MAX, error)) &&
                (limits->days <= 0 || oldest_us <= 0 ||
                 cut(store, MOST_DELETED_AT_ONCE, (uint64_t)oldest_us, error));
    *more = *more || (is_over ? counts->rows < rows : rows - counts->rows == MOST_DELETED_AT_ONCE);
    return good;
}
