#include "storage/decision.h"

#include <math.h>

#include "detector/reasons.h"
#include "storage/decision_rows.h"

static struct id_key key_of(const struct decision *decision)
{
    return (struct id_key){IDS_OF_DECISIONS, decision->detector, decision->id};
}

bool decision_write(struct store *store, const struct decision *decision, struct error *error)
{
    const struct selection *selection = &decision->selection;
    uint64_t previous = 0;
    if (!ids_find(store, key_of(decision), &previous, error) ||
        !sql_run(store,
                 "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 VALUES(WHOLE(store->now_ms), WHOLE(decision->detector), TEXT(decision->id),
                        WHOLE(previous), WHOLE(decision->learned), WHOLE(decision->model),
                        REAL(decision->p), REAL(decision->threshold), WHOLE(selection->kind),
                        REAL(selection->audit_share), WHOLE(selection->alarms),
                        WHOLE(selection->others), BYTES(&decision->body), BYTES(&decision->reasons),
                        BYTES(&decision->features)),
                 error)) {
        return false;
    }
    if (previous != 0) {
        ids_remove(store, key_of(decision), previous);
    }
    ids_add(store, key_of(decision), (uint64_t)sqlite3_last_insert_rowid(store->db));
    return true;
}

struct selection column_selection(sqlite3_stmt *row, int first)
{
    uint64_t kind = column_whole(row, first);
    return (struct selection){
        .kind = kind <= SELECTION_QUIET ? (enum selection_kind)kind : SELECTION_NONE,
        .audit_share = fmin(1, fmax(0, sqlite3_column_double(row, first + 1))),
        .alarms = column_whole(row, first + 2),
        .others = column_whole(row, first + 3)};
}

/* Rows come oldest first. */
static bool read_found(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct decision *decision = context;
    struct selection latest = column_selection(row, 2);
    struct selection own = {.kind = latest.kind,
                            .audit_share = latest.audit_share,
                            .alarms = decision->selection.own_alarms,
                            .others = decision->selection.own_others};
    selection_advance(&own);
    decision->selection =
        decision->selection.kind != SELECTION_ALARM ? latest : decision->selection;
    decision->selection.own_alarms = own.alarms;
    decision->selection.own_others = own.others;
    decision->number = column_whole(row, 0);
    column_bytes(row, 1, &decision->body);
    column_bytes(row, 6, &decision->features);
    decision->p = sqlite3_column_double(row, 7);
    return true;
}

bool decision_find(struct store *store, struct decision *decision, struct error *error)
{
    uint64_t latest = 0;
    return ids_find(store, key_of(decision), &latest, error) &&
           (latest == 0 ||
            sql_query(store,
                      "SELECT number, body, selection, audit_share, alarms_before, others_before,"
                      " features, p FROM decisions WHERE number IN " DECISIONS_UP_TO(
                          "?") " ORDER BY number",
                      VALUES(WHOLE(latest)), read_found, decision, error));
}

static bool read_counts(sqlite3_stmt *row, void *counts, struct error *error)
{
    (void)error;
    *(struct selection *)counts = column_selection(row, 0);
    selection_advance(counts);
    return true;
}

bool decision_next_counts(struct store *store, uint32_t detector, struct selection *counts,
                          struct error *error)
{
    return sql_query(store,
                     "SELECT selection, audit_share, alarms_before, others_before FROM decisions"
                     " WHERE detector = ? ORDER BY learned DESC, number DESC LIMIT 1",
                     VALUES(WHOLE(detector)), read_counts, counts, error);
}
