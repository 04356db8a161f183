#include "storage/retention.h"

#include "detector/entry.h"
#include "storage/sql.h"

enum { MOST_AT_ONCE = 8192 };
static const double DAY_MS = 86400e3;

struct span {
    uint64_t first, last; /* both 0 for an empty table */
    uint64_t deletable;   /* the last row that may go */
    uint64_t first_at_ms;
    uint64_t expired; /* the last of the first few rows that are too old */
};

static bool read_span(sqlite3_stmt *row, void *span, struct error *error)
{
    (void)error;
    *(struct span *)span =
        (struct span){column_whole(row, 0), column_whole(row, 1), column_whole(row, 2),
                      column_whole(row, 3), column_whole(row, 4)};
    return true;
}

/* The newest row always stays, so that numbers are never used twice. Times may step back, so a row
 * has expired only if all before it have. */
/* clang-format off */
#define SPAN_OF(table, key, deletable) \
    "WITH ends AS (SELECT (SELECT min(" key ") FROM " table ") AS low," \
    "                     (SELECT max(" key ") FROM " table ") AS high)" \
    " SELECT low, high, min(high - 1, " deletable ")," \
    "        (SELECT at_ms FROM " table " WHERE " key " = low)," \
    "        CASE WHEN ?1 > 0 THEN coalesce(" \
    "            (SELECT " key " - 1 FROM " table " WHERE " key " < low + ?2 AND at_ms >= ?1" \
    "             ORDER BY " key " LIMIT 1), low + ?2 - 1) END" \
    " FROM ends"
/* clang-format on */

static uint64_t least(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

/* The last row to delete now, or 0. */
static uint64_t choose_cut(struct span span, uint64_t most_rows, bool too_large, bool *more)
{
    uint64_t cut = most_rows > 0 && span.last > most_rows ? span.last - most_rows : 0;
    cut = span.expired > cut ? span.expired : cut;
    uint64_t oldest_share = span.first + (span.last - span.first) / 32;
    cut = least(too_large && oldest_share > cut ? oldest_share : cut, span.deletable);
    if (span.first == 0 || cut < span.first) {
        return 0;
    }
    *more = *more || too_large || span.expired > cut || cut >= span.first + MOST_AT_ONCE - 1;
    return least(cut, span.first + MOST_AT_ONCE - 1);
}

struct log_cut {
    struct store *store;
    VEC(uint64_t) spared; /* examples, in order */
};

/* The first two columns. */
static struct id_key column_key(sqlite3_stmt *row, enum id_table table)
{
    return (struct id_key){table, (uint32_t)column_whole(row, 0), column_text(row, 1)};
}

/* An id's label is remembered for as long as its entry or a decision about it is, so that a
 * repeated label is never learned twice. */
static bool release_example(sqlite3_stmt *row, void *context, struct error *error)
{
    struct log_cut *cutting = context;
    uint64_t decision = 0;
    if (!ids_find(cutting->store, column_key(row, IDS_OF_DECISIONS), &decision, error)) {
        return false;
    }
    if (decision != 0) {
        VEC_PUSH(&cutting->spared, column_whole(row, 2));
    } else {
        ids_remove(cutting->store, column_key(row, IDS_OF_EXAMPLES), column_whole(row, 2));
    }
    return true;
}

static bool cut_log(struct store *store, uint64_t first, uint64_t cut, struct error *error)
{
    struct log_cut cutting = {.store = store};
    bool good = sql_query(store,
                          "SELECT detector, id, seq FROM examples WHERE seq BETWEEN ? AND ?"
                          " ORDER BY seq",
                          VALUES(WHOLE(first), WHOLE(cut)), release_example, &cutting, error);
    VEC_PUSH(&cutting.spared, cut + 1);
    for (size_t i = 0; good && i < cutting.spared.count; i++) {
        uint64_t end = cutting.spared.items[i];
        good = first == end || sql_run(store, "DELETE FROM examples WHERE seq >= ? AND seq < ?",
                                       VALUES(WHOLE(first), WHOLE(end)), error);
        first = end + 1;
    }
    free(cutting.spared.items);
    return good && sql_run(store, "DELETE FROM log WHERE seq <= ?", VALUES(WHOLE(cut)), error);
}

struct decision_cut {
    struct store *store;
    uint64_t first_entry; /* that the log still has */
};

static bool release_decision(sqlite3_stmt *row, void *context, struct error *error)
{
    const struct decision_cut *cut = context;
    struct id_key example = column_key(row, IDS_OF_EXAMPLES);
    struct id_key decision = column_key(row, IDS_OF_DECISIONS);
    uint64_t seq = 0;
    uint64_t later = 0;
    if (!ids_find(cut->store, example, &seq, error)) {
        return false;
    }
    ids_remove(cut->store, decision, column_whole(row, 2));
    if (seq == 0 || seq >= cut->first_entry) {
        return true;
    }
    if (!ids_find(cut->store, decision, &later, error)) {
        return false;
    }
    if (later != 0) {
        return true;
    }
    ids_remove(cut->store, example, seq);
    return sql_run(cut->store, "DELETE FROM examples WHERE seq = ?", VALUES(WHOLE(seq)), error);
}

static bool cut_decisions(struct store *store, uint64_t last, struct error *error)
{
    struct decision_cut cut = {.store = store};
    return sql_whole(store, "SELECT min(seq) FROM log", NULL, &cut.first_entry, error) &&
           sql_query(store, "SELECT detector, id, number FROM decisions WHERE number <= ?",
                     VALUES(WHOLE(last)), release_decision, &cut, error) &&
           sql_run(store, "DELETE FROM decisions WHERE number <= ?", VALUES(WHOLE(last)), error);
}

static bool cut_history(struct store *store, uint64_t detector, uint64_t kept, struct error *error)
{
    const struct sql_value *values = VALUES(WHOLE(detector), WHOLE(kept));
    return sql_run(store,
                   "DELETE FROM models WHERE detector = ?1"
                   " AND number <= (SELECT max(number) FROM models WHERE detector = ?1) - ?2"
                   " AND NOT EXISTS (SELECT 1 FROM decisions WHERE detector = ?1"
                   " AND model = models.number"
                   " AND learned BETWEEN models.learned AND (SELECT learned FROM models AS later"
                   " WHERE detector = ?1 AND number > models.number ORDER BY number LIMIT 1))"
                   " AND number != (SELECT candidate FROM detectors WHERE number = ?1)"
                   " AND number NOT IN (SELECT model FROM approvals WHERE detector = ?1)",
                   values, error) &&
           sql_run(store,
                   "DELETE FROM structures WHERE detector = ?1"
                   " AND number <= (SELECT max(number) FROM structures WHERE detector = ?1) - ?2",
                   values, error) &&
           sql_run(store,
                   "DELETE FROM structure_fields WHERE detector = ?1"
                   " AND structure <= (SELECT max(number) FROM structures WHERE detector = ?1) - ?2"
                   " AND structure NOT IN (SELECT structure FROM models WHERE detector = ?1)",
                   values, error) &&
           sql_run(
               store,
               "DELETE FROM reports WHERE detector = ?1 AND learned <= (SELECT learned FROM reports"
               " WHERE detector = ?1 ORDER BY learned DESC LIMIT 1 OFFSET ?2)",
               values, error);
}

/* Where age or size calls for entries that a checkpoint still needs, a newer checkpoint frees them.
 * If the log has not grown since the newest, the spare one goes instead. */
static bool free_the_log(struct store *store, struct span log, struct trimming *trimming,
                         struct error *error)
{
    uint64_t newest = 0;
    if (!sql_whole(store, "SELECT max(seq) FROM checkpoints", NULL, &newest, error)) {
        return false;
    }
    trimming->wants_checkpoint = newest < log.last;
    trimming->more = newest == log.last;
    return newest < log.last ||
           sql_run(store, "DELETE FROM checkpoints WHERE seq < ?", VALUES(WHOLE(newest)), error);
}

bool retention_apply(struct store *store, const struct retention *limits, struct trimming *trimming,
                     struct error *error)
{
    uint64_t bytes = 0;
    struct span log = {0};
    struct span decisions = {0};
    double oldest_ms = limits->days > 0 ? (double)store->now_ms - limits->days * DAY_MS : 0;
    const struct sql_value *age = VALUES(REAL(oldest_ms), WHOLE(MOST_AT_ONCE));
    uint64_t exempt = 0;
    *trimming = (struct trimming){0};
    if (!store_used_bytes(store, &bytes, error) ||
        !sql_whole(store, "SELECT total(length(state)) FROM checkpoints", NULL, &exempt, error) ||
        !sql_query(store, SPAN_OF("log", "seq", "coalesce((SELECT min(seq) FROM checkpoints), 0)"),
                   age, read_span, &log, error) ||
        !sql_query(store, SPAN_OF("decisions", "number", "high"), age, read_span, &decisions,
                   error)) {
        return false;
    }
    /* Room is made in whichever table reaches further back. */
    bool too_large = limits->bytes > 0 && bytes > limits->bytes + exempt;
    bool log_yields =
        too_large && log.first < log.last &&
        (decisions.first == decisions.last || log.first_at_ms <= decisions.first_at_ms);
    bool log_is_held = log.deletable < log.first && log.first < log.last &&
                       (log_yields || log.expired >= log.first);
    uint64_t last_entry = choose_cut(log, limits->entries, log_yields, &trimming->more);
    uint64_t last_decision =
        choose_cut(decisions, limits->decisions, too_large && !log_yields, &trimming->more);
    return (!log_is_held || free_the_log(store, log, trimming, error)) &&
           (last_entry == 0 || cut_log(store, log.first, last_entry, error)) &&
           (last_decision == 0 || cut_decisions(store, last_decision, error));
}

bool retention_apply_to_history(struct store *store, const struct retention *limits,
                                struct error *error)
{
    uint64_t detectors = 0;
    bool good = limits->history == 0 ||
                sql_whole(store, "SELECT count(*) FROM detectors", NULL, &detectors, error);
    for (uint64_t detector = 0; good && detector < detectors; detector++) {
        good = cut_history(store, detector, limits->history, error);
    }
    return good;
}
