#include "storage/retention.h"

#include "storage/decision_retention.h"
#include "storage/examples.h"

/* When the database is too large, a table loses this part of its rows at a time. */
enum { PARTS = 32 };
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
static const char LOG_SPAN[] =
    "WITH ends AS (SELECT (SELECT min(seq) FROM log) AS low, (SELECT max(seq) FROM log) AS high)"
    " SELECT low, high, min(high - 1, coalesce((SELECT min(seq) FROM checkpoints), 0)),"
    "  (SELECT at_ms FROM log WHERE seq = low),"
    "  CASE WHEN ?1 > 0 THEN coalesce((SELECT seq - 1 FROM log WHERE seq < low + ?2"
    "   AND at_ms >= ?1 ORDER BY seq LIMIT 1), low + ?2 - 1) END"
    " FROM ends";

static uint64_t least(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

/* The last row to delete now, or 0. */
static uint64_t choose_cut(struct span span, uint64_t most_rows, bool too_large, bool *more)
{
    uint64_t cut = most_rows > 0 && span.last > most_rows ? span.last - most_rows : 0;
    cut = span.expired > cut ? span.expired : cut;
    uint64_t oldest_share = span.first + (span.last - span.first) / PARTS;
    cut = least(too_large && oldest_share > cut ? oldest_share : cut, span.deletable);
    if (span.first == 0 || cut < span.first) {
        return 0;
    }
    *more =
        *more || too_large || span.expired > cut || cut >= span.first + MOST_DELETED_AT_ONCE - 1;
    return least(cut, span.first + MOST_DELETED_AT_ONCE - 1);
}

static bool cut_log(struct store *store, uint64_t first, uint64_t cut, struct error *error)
{
    return examples_release(store, first, cut, error) &&
           sql_run(store, "DELETE FROM log WHERE seq <= ?", VALUES(WHOLE(cut)), error);
}

static bool cut_decisions(struct store *store, uint64_t most, double oldest_ms, bool *more,
                          struct error *error)
{
    uint64_t span = 0; /* at least their count, which takes a scan */
    bool good = sql_whole(store,
                          "SELECT (SELECT max(number) FROM decisions) + 1"
                          " - (SELECT min(number) FROM decisions)",
                          NULL, &span, error);
    for (uint32_t detector = 0; good && detector < MAX_DETECTORS; detector++) {
        good = (oldest_ms <= 0 || decisions_expire(store, detector, oldest_ms, more, error)) &&
               (most == 0 || span <= most || decisions_limit(store, detector, most, more, error));
    }
    return good;
}

/* Room is made in whichever reaches further back. But the log is shared, so decisions that take
 * under a tenth of their detector's share of the room do not make way for it. */
static bool hoard_yields(const struct decision_hoard *hoard, struct span log, uint64_t room)
{
    return hoard->rows > 1 &&
           (log.first == log.last ||
            (hoard->next_at_ms < log.first_at_ms && hoard->bytes > room / hoard->holders / 10));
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
    trimming->more = trimming->more || newest == log.last;
    return newest < log.last ||
           sql_run(store, "DELETE FROM checkpoints WHERE seq < ?", VALUES(WHOLE(newest)), error);
}

bool retention_apply(struct store *store, const struct retention *limits, struct trimming *trimming,
                     struct error *error)
{
    uint64_t bytes = 0;
    struct span log = {0};
    struct decision_hoard hoard = {0};
    double oldest_ms = limits->days > 0 ? (double)store->now_ms - limits->days * DAY_MS : 0;
    const struct sql_value *age = VALUES(REAL(oldest_ms), WHOLE(MOST_DELETED_AT_ONCE));
    uint64_t exempt = 0;
    *trimming = (struct trimming){0};
    if (!store_used_bytes(store, &bytes, error) ||
        !sql_whole(store, "SELECT total(length(state)) FROM checkpoints", NULL, &exempt, error) ||
        !sql_query(store, LOG_SPAN, age, read_span, &log, error) ||
        !cut_decisions(store, limits->decisions, oldest_ms, &trimming->more, error)) {
        return false;
    }
    bool too_large = limits->bytes > 0 && bytes > limits->bytes + exempt;
    if (too_large && !decisions_find_hoard(store, &hoard, error)) {
        return false;
    }
    bool decisions_yield = hoard_yields(&hoard, log, limits->bytes);
    bool log_yields = too_large && !decisions_yield && log.first < log.last;
    bool log_is_held = log.deletable < log.first && log.first < log.last &&
                       (log_yields || log.expired >= log.first);
    uint64_t last_entry = choose_cut(log, limits->entries, log_yields, &trimming->more);
    trimming->more = trimming->more || decisions_yield;
    return (!log_is_held || free_the_log(store, log, trimming, error)) &&
           (last_entry == 0 || cut_log(store, log.first, last_entry, error)) &&
           (!decisions_yield ||
            decisions_limit(store, hoard.detector, hoard.rows - hoard.rows / PARTS - 1,
                            &trimming->more, error));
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
