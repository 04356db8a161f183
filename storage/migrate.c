#include "storage/migrate.h"

#include <stdlib.h>

#include "storage/decision_rows.h"
#include "storage/examples.h"
#include "storage/format1/convert.h"
#include "storage/log.h"
#include "storage/queue_rows.h"
#include "storage/record.h"
#include "storage/sql.h"

/* Each stamp of an entity's history had this fact. */
#define IS_STAMPED "instr(body, CAST('times_seen' AS BLOB))"

static bool convert_entry(const struct entry *stored, void *store, struct error *error)
{
    struct entry entry = *stored;
    struct archive in = archive_loader(stored->body.data, stored->body.length);
    entry.body = entry.features = (struct buffer){0};
    if (entry.kind == ENTRY_SETTINGS) {
        convert_settings(&in, &entry.body);
    } else {
        buffer_append(&entry.body, stored->body.data, stored->body.length);
        archive_require(&in, convert_situation(&entry.body, &entry.features));
    }
    bool good = in.failed || log_replace(store, &entry, error);
    buffer_free(&entry.body);
    buffer_free(&entry.features);
    return good;
}

/* A damaged row stays as it is, and is refused only if it is ever needed. */
static bool convert_log_row(sqlite3_stmt *row, void *store, struct error *error)
{
    uint64_t seq = column_whole(row, 0);
    return log_read(store, seq - 1, seq, convert_entry, store, error) ||
           error->code == ERROR_DAMAGED;
}

static bool convert_decision(sqlite3_stmt *row, void *store, struct error *error)
{
    struct buffer body = {0};
    struct buffer features = {0};
    column_bytes(row, 1, &body);
    bool good = !convert_situation(&body, &features) ||
                sql_run(store, "UPDATE decisions SET body = ?, features = ? WHERE number = ?",
                        VALUES(BYTES(&body), BYTES(&features), WHOLE(column_whole(row, 0))), error);
    buffer_free(&body);
    buffer_free(&features);
    return good;
}

/* In format 1 an id had one occurrence, so its label answered every decision before it. */
static bool link_decision(sqlite3_stmt *row, void *store, struct error *error)
{
    uint64_t number = column_whole(row, 0);
    struct decision decision = {.detector = (uint32_t)column_whole(row, 1),
                                .p = sqlite3_column_double(row, 10),
                                .selection = column_selection(row, 6)};
    column_bytes(row, 3, &decision.body);
    struct id_key key = {IDS_OF_EXAMPLES, decision.detector, column_text(row, 2),
                         occurrence_digest(&decision.body)};
    buffer_free(&decision.body);
    struct id_past past;
    uint64_t labelled_at_ms = 0;
    if (!examples_find(store, key, &past, error) ||
        (past.latest.seq != 0 &&
         !sql_whole(store, "SELECT at_ms FROM log WHERE seq >= ? ORDER BY seq LIMIT 1",
                    VALUES(WHOLE(past.latest.label_seq)), &labelled_at_ms, error))) {
        return false;
    }
    struct occurrence own = column_whole(row, 4) <= labelled_at_ms
                                ? past.latest
                                : occurrence_of_score(&past, key.digest);
    struct decision_links links = {column_whole(row, 5), .example = own.seq};
    return decision_link(store, &decision, &links, error) &&
           examples_note_score(store, key, &past.latest, &own, number, error) &&
           queue_note_score(store, &decision, number, links.previous, own.label != LABEL_NONE,
                            error) &&
           sql_run(store,
                   "UPDATE decisions SET example = ?1, flagged_by = ?2, awaited = ?3"
                   " WHERE number = ?4 AND ?1 + ?2 + ?3 > 0",
                   VALUES(WHOLE(links.example), WHOLE(links.flagged_by), WHOLE(links.awaited),
                          WHOLE(number)),
                   error);
}

/* The log after a checkpoint is replayed by today's learner, whose models must not take the numbers
 * of those that are stored. */
static bool convert_checkpoint_row(sqlite3_stmt *row, void *store, struct error *error)
{
    uint64_t least_models[MAX_DETECTORS] = {0};
    struct record record = {RECORD_CHECKPOINT, .number = column_whole(row, 0)};
    bool good = true;
    for (size_t detector = 0; good && detector < MAX_DETECTORS; detector++) {
        good = sql_whole(store, "SELECT max(number) FROM models WHERE detector = ?",
                         VALUES(WHOLE(detector)), &least_models[detector], error);
    }
    struct buffer old = {0};
    column_bytes(row, 1, &old);
    if (!convert_checkpoint(&old, least_models, &record.bytes)) {
        buffer_truncate(&record.bytes, 0); /* it still counts as a damaged one */
    }
    buffer_free(&old);
    good = good && record_write(store, &record, error);
    record_free(&record);
    return good;
}

bool migrate_format1(struct store *store, struct error *error)
{
    return sql_query(store, "SELECT seq FROM log WHERE kind = 3 OR (kind < 3 AND " IS_STAMPED ")",
                     NULL, convert_log_row, store, error) &&
           sql_query(store, "SELECT number, body FROM decisions WHERE " IS_STAMPED, NULL,
                     convert_decision, store, error) &&
           sql_query(store,
                     "SELECT number, detector, id, body, at_ms, previous, selection, audit_share,"
                     " alarms_before, others_before, p FROM decisions ORDER BY number",
                     NULL, link_decision, store, error) &&
           sql_query(store, "SELECT seq, state FROM old_checkpoints ORDER BY seq", NULL,
                     convert_checkpoint_row, store, error) &&
           sql_script(store, "DROP TABLE old_checkpoints", error);
}
