#include "storage/queue.h"

#include <math.h>

#include "storage/decision_rows.h"
#include "storage/queue_rows.h"

const char *const QUEUE_WHY_NAMES[WHY_KINDS + 1] = {"alarm", "novel", "audit", NULL};

/* A page ends early if its inputs are larger than this. */
enum { MOST_INPUT_BYTES = 16 << 20 };

/* The queue is in rising order of these. */
struct place {
    enum queue_why why;
    double rank;
    uint64_t shown;
};

enum queue_why queue_why(const struct decision *decision)
{
    return decision->selection.kind == SELECTION_ALARM   ? WHY_ALARM
           : decision->selection.kind == SELECTION_AUDIT ? WHY_AUDIT
           : decision->selection.kind == SELECTION_NOVEL ? WHY_NOVEL
                                                         : WHY_KINDS;
}

/* Audits keep the order in which they came. By their scores, those that get labels would no longer
 * be a random sample. */
static struct place place_of(const struct decision *decision, uint64_t number)
{
    enum queue_why why = queue_why(decision);
    return (struct place){why,
                          why == WHY_ALARM                            ? -decision->p
                          : why == WHY_NOVEL && decision->novelty > 0 ? -decision->novelty
                                                                      : 0,
                          number};
}

static bool read_place(sqlite3_stmt *row, void *place, struct error *error)
{
    (void)error;
    uint64_t why = column_whole(row, 0);
    *(struct place *)place = (struct place){why < WHY_KINDS ? (enum queue_why)why : WHY_KINDS,
                                            sqlite3_column_double(row, 1), column_whole(row, 2)};
    return true;
}

static bool find_row(struct store *store, uint64_t latest, struct place *place, struct error *error)
{
    return sql_query(store, "SELECT why, rank, shown FROM queue WHERE latest = ?",
                     VALUES(WHOLE(latest)), read_place, place, error);
}

static bool delete_row(struct store *store, uint64_t latest, struct error *error)
{
    return sql_run(store, "DELETE FROM queue WHERE latest = ?", VALUES(WHOLE(latest)), error);
}

/* OR REPLACE is never needed, and would triple the cost. */
static bool add_row(struct store *store, uint64_t detector, uint64_t latest, struct place place,
                    struct error *error)
{
    return place.why == WHY_KINDS ||
           sql_run(store, "INSERT INTO queue VALUES (?, ?, ?, ?, ?)",
                   VALUES(WHOLE(latest), WHOLE(detector), WHOLE(place.why), REAL(place.rank),
                          WHOLE(place.shown)),
                   error);
}

bool queue_note_score(struct store *store, const struct decision *decision, uint64_t number,
                      uint64_t previous, bool has_label, struct error *error)
{
    struct place own = place_of(decision, number);
    struct place before = {.why = WHY_KINDS};
    return (previous == 0 || find_row(store, previous, &before, error)) &&
           (before.why == WHY_KINDS || delete_row(store, previous, error)) &&
           (has_label || add_row(store, decision->detector, number,
                                 own.why <= before.why ? own : before, error));
}

/* The most urgent of some decisions, which come oldest first. */
struct choice {
    struct place place;
    uint64_t detector;
    bool any;
};

static bool choose(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct choice *choice = context;
    struct decision decision = column_decision(row);
    struct place place = place_of(&decision, decision.number);
    choice->place = !choice->any || place.why <= choice->place.why ? place : choice->place;
    choice->detector = column_whole(row, DECISION_COLUMN_COUNT);
    choice->any = true;
    decision_free(&decision);
    return true;
}

/* clang-format off */
#define OUTLINES(conditions) \
    "SELECT " DECISION_COLUMNS("NULL, NULL, NULL") ", detector FROM decisions WHERE " conditions \
    " ORDER BY number"
#define WITH_ITS_FLAG "number IN (?1, (SELECT flagged_by FROM decisions WHERE number = ?1))"
/* clang-format on */

bool queue_review(struct store *store, uint64_t latest, struct error *error)
{
    struct choice choice = {.place.why = WHY_KINDS};
    return delete_row(store, latest, error) &&
           sql_query(store,
                     OUTLINES(WITH_ITS_FLAG
                              " AND example = (SELECT example FROM decisions WHERE number = ?1)"
                              " AND NOT EXISTS (SELECT 1 FROM examples"
                              " WHERE seq = example AND label != 0)"),
                     VALUES(WHOLE(latest)), choose, &choice, error) &&
           add_row(store, choice.detector, latest, choice.place, error);
}

bool queue_drop_orphans(struct store *store, uint64_t first, uint64_t last, struct error *error)
{
    return sql_run(store,
                   "DELETE FROM queue WHERE latest BETWEEN ? AND ?"
                   " AND NOT EXISTS (SELECT 1 FROM decisions WHERE number = latest)",
                   VALUES(WHOLE(first), WHOLE(last)), error);
}

static bool find_start(struct store *store, const struct queue_range *range, struct place *start,
                       struct error *error)
{
    struct choice choice = {.place.why = WHY_KINDS};
    uint64_t latest = 0;
    bool good =
        range->after_id != NULL
            ? ids_find(store,
                       (struct id_key){IDS_OF_DECISIONS, range->detector, range->after_id, 0},
                       &latest, error) &&
                  find_row(store, latest, &choice.place, error) &&
                  (choice.place.why != WHY_KINDS ||
                   sql_query(store, OUTLINES(WITH_ITS_FLAG), VALUES(WHOLE(latest)), choose, &choice,
                             error))
            : find_row(store, range->after, &choice.place, error) &&
                  (choice.place.why != WHY_KINDS ||
                   sql_query(store, OUTLINES("number = ? AND +detector = ?"),
                             VALUES(WHOLE(range->after), WHOLE(range->detector)), choose, &choice,
                             error));
    *start = choice.place;
    return good && (start->why != WHY_KINDS ||
                    FAIL(error, ERROR_UNKNOWN_ID,
                         "\"after\" must be the decision or the id of an item of the queue, and "
                         "none that is kept has it"));
}

struct listing {
    struct queue *queue;
    uint64_t limit;
    enum queue_why why;
    size_t input_bytes;
};

static bool read_item(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct listing *listing = context;
    struct queue *queue = listing->queue;
    queue->more = queue->items.count == listing->limit || listing->input_bytes > MOST_INPUT_BYTES;
    if (!queue->more) {
        struct decision item = column_decision(row);
        listing->input_bytes += item.body.length + item.reasons.length + item.features.length;
        VEC_PUSH(&queue->items, (struct queue_item){listing->why, item});
    }
    return true;
}

/* If retention has taken the decision that was shown, its id's latest stands in for it. */
/* clang-format off */
#define ITEMS(conditions)                                                                       \
    "SELECT " DECISION_COLUMNS("body, reasons, features") " FROM queue CROSS JOIN decisions"        \
    " ON number = coalesce((SELECT number FROM decisions WHERE number = shown), latest)"        \
    " WHERE queue.detector = ?1 AND why = ?2 AND " conditions " ORDER BY rank, shown LIMIT ?5"
/* clang-format on */

bool queue_read(struct store *store, const struct queue_range *range, struct queue *queue,
                struct error *error)
{
    struct place first = {range->why != WHY_KINDS ? range->why : WHY_ALARM, -INFINITY, 0};
    struct place start = first;
    if ((range->after != 0 || range->after_id != NULL) &&
        !find_start(store, range, &start, error)) {
        return false;
    }
    start = start.why < first.why ? first : start;
    struct listing listing = {queue, .limit = range->limit};
    bool good = true;
    /* SQLite seeks straight to a place only if all its parts but the last are fixed. */
    for (enum queue_why why = start.why;
         good && !queue->more && why < WHY_KINDS && why <= range->why; why++) {
        listing.why = why;
        const struct sql_value *values = VALUES(WHOLE(range->detector), WHOLE(why),
                                                REAL(why == start.why ? start.rank : -INFINITY),
                                                WHOLE(start.shown), WHOLE(range->limit + 1));
        good = sql_query(store, ITEMS("rank = ?3 AND shown > ?4"), values, read_item, &listing,
                         error) &&
               (queue->more ||
                sql_query(store, ITEMS("rank > ?3"), values, read_item, &listing, error));
    }
    return good;
}

void queue_free(struct queue *queue)
{
    for (size_t i = 0; i < queue->items.count; i++) {
        decision_free(&queue->items.items[i].decision);
    }
    free(queue->items.items);
}

bool queue_count(struct store *store, uint32_t detector, uint64_t *counts, struct error *error)
{
    bool good = true;
    for (enum queue_why why = 0; good && why < WHY_KINDS; why++) {
        good = sql_whole(
            store,
            "SELECT count(*) FROM (SELECT 1 FROM queue WHERE detector = ? AND why = ? LIMIT ?)",
            VALUES(WHOLE(detector), WHOLE(why), WHOLE(QUEUE_MOST_COUNTED)), &counts[why], error);
    }
    return good;
}
