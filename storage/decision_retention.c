#include "storage/decision_retention.h"

#include "storage/examples.h"
#include "storage/queue_rows.h"

/* The newest tenth is never pushed out by older flagged ones. Alarms that nobody labels would
 * otherwise come to fill all the room, and then no other item could be labelled. */
enum { RECENT_PARTS = 10 };

static bool read_count(sqlite3_stmt *row, void *counts, struct error *error)
{
    (void)error;
    if (column_whole(row, 0) < MAX_DETECTORS) {
        ((struct decision_counts *)counts)->of[column_whole(row, 0)][column_whole(row, 1) != 0] =
            column_whole(row, 2);
    }
    return true;
}

static bool load_counts(struct store *store, struct error *error)
{
    struct decision_counts *counts = &store->decision_counts;
    if (!counts->loaded) {
        *counts = (struct decision_counts){0};
        counts->loaded =
            sql_query(store, "SELECT detector, awaited, count(*) FROM decisions GROUP BY 1, 2",
                      NULL, read_count, counts, error);
    }
    return counts->loaded;
}

struct cut {
    struct store *store;
    uint32_t detector;
    bool awaited;
    uint64_t most, below; /* rows, and their numbers */
    uint64_t deleted, first, last;
    VEC(uint64_t) examples;
};

static bool unlist(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct cut *cut = context;
    cut->first = cut->deleted++ == 0 ? column_whole(row, 0) : cut->first;
    cut->last = column_whole(row, 0);
    ids_remove(cut->store, (struct id_key){IDS_OF_DECISIONS, cut->detector, column_text(row, 1), 0},
               cut->last);
    if (column_whole(row, 2) != 0) {
        VEC_PUSH(&cut->examples, column_whole(row, 2));
    }
    return true;
}

/* The newest row always stays, so that numbers are never used twice. */
static bool cut_oldest(struct cut *cut, struct error *error)
{
    struct store *store = cut->store;
    bool good =
        ids_load(store, error) &&
        sql_query(
            store,
            "SELECT number, id, example * (example < (SELECT min(seq) FROM log))"
            " FROM decisions WHERE detector = ? AND awaited = ?"
            " AND number < min(?, (SELECT max(number) FROM decisions))"
            " ORDER BY number LIMIT ?",
            VALUES(WHOLE(cut->detector), WHOLE(cut->awaited), WHOLE(cut->below), WHOLE(cut->most)),
            unlist, cut, error) &&
        sql_run(store, "DELETE FROM decisions WHERE detector = ? AND awaited = ? AND number <= ?",
                VALUES(WHOLE(cut->detector), WHOLE(cut->awaited), WHOLE(cut->last)), error) &&
        (cut->deleted == 0 || queue_drop_orphans(store, cut->first, cut->last, error));
    store->decision_counts.of[cut->detector][cut->awaited] -= cut->deleted;
    for (size_t i = 0; good && i < cut->examples.count; i++) {
        good = examples_release(store, cut->examples.items[i], cut->examples.items[i], error);
    }
    free(cut->examples.items);
    return good;
}

bool decisions_limit(struct store *store, uint32_t detector, uint64_t most, bool *more,
                     struct error *error)
{
    const uint64_t *count = store->decision_counts.of[detector];
    if (!load_counts(store, error)) {
        return false;
    }
    if (count[false] + count[true] <= most) {
        return true;
    }
    uint64_t excess = count[false] + count[true] - most;
    *more = *more || excess > MOST_DELETED_AT_ONCE;
    excess = excess < MOST_DELETED_AT_ONCE ? excess : MOST_DELETED_AT_ONCE;
    struct cut first = {store, detector, false, excess, .below = INT64_MAX};
    bool good =
        (count[true] + most / RECENT_PARTS < most ||
         sql_whole(store,
                   "SELECT number + 1 FROM decisions WHERE detector = ?"
                   " ORDER BY learned DESC, number DESC LIMIT 1 OFFSET ?",
                   VALUES(WHOLE(detector), WHOLE(most / RECENT_PARTS)), &first.below, error)) &&
        cut_oldest(&first, error);
    struct cut last = {store, detector, true, excess - first.deleted, .below = INT64_MAX};
    return good && (last.most == 0 || cut_oldest(&last, error));
}

/* Times may step back, so a row has expired only if all before it have. */
bool decisions_expire(struct store *store, uint32_t detector, double oldest_ms, bool *more,
                      struct error *error)
{
    bool good = load_counts(store, error);
    for (int awaited = 0; good && awaited <= 1; awaited++) {
        struct cut cut = {store, detector, awaited, MOST_DELETED_AT_ONCE, .below = INT64_MAX};
        good = store->decision_counts.of[detector][awaited] == 0 ||
               (sql_whole(store,
                          "SELECT number FROM (SELECT number, at_ms FROM decisions"
                          " WHERE detector = ? AND awaited = ? ORDER BY number LIMIT ?)"
                          " WHERE at_ms >= ? LIMIT 1",
                          VALUES(WHOLE(detector), WHOLE(awaited), WHOLE(cut.most), REAL(oldest_ms)),
                          &cut.below, error) &&
                cut_oldest(&cut, error));
        *more = *more || cut.deleted == cut.most;
    }
    return good;
}

static bool measure(struct store *store, struct decision_hoard *hoard, struct error *error)
{
    const uint64_t *count = store->decision_counts.of[hoard->detector];
    bool only_awaited_can_go = count[false] <= hoard->rows / RECENT_PARTS;
    return sql_whole(store,
                     "SELECT avg(bytes) * ? FROM (SELECT 64 + 2 * length(id) + length(body)"
                     " + length(reasons) + length(features) AS bytes FROM decisions"
                     " WHERE detector = ? ORDER BY learned DESC, number DESC LIMIT 64)",
                     VALUES(WHOLE(hoard->rows), WHOLE(hoard->detector)), &hoard->bytes, error) &&
           sql_whole(store,
                     "SELECT at_ms FROM decisions WHERE detector = ? AND awaited = ?"
                     " ORDER BY number LIMIT 1",
                     VALUES(WHOLE(hoard->detector), WHOLE(only_awaited_can_go)), &hoard->next_at_ms,
                     error);
}

bool decisions_find_hoard(struct store *store, struct decision_hoard *hoard, struct error *error)
{
    *hoard = (struct decision_hoard){0};
    uint64_t holders = 0;
    bool good = load_counts(store, error);
    for (uint32_t detector = 0; good && detector < MAX_DETECTORS; detector++) {
        const uint64_t *count = store->decision_counts.of[detector];
        struct decision_hoard one = {detector, .rows = count[false] + count[true]};
        holders += one.rows > 0;
        good = one.rows == 0 || measure(store, &one, error);
        *hoard = one.bytes > hoard->bytes ? one : *hoard;
    }
    hoard->holders = holders;
    return good;
}
