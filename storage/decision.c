#include "storage/decision.h"

#include <math.h>

#include "storage/decision_rows.h"
#include "storage/examples.h"
#include "storage/queue_rows.h"

static bool is_flagged(uint64_t selection)
{
    return selection == SELECTION_ALARM || selection == SELECTION_AUDIT ||
           selection == SELECTION_NOVEL;
}

static bool stop_awaiting(struct store *store, uint32_t detector, uint64_t number,
                          struct error *error)
{
    if (!sql_run(store, "UPDATE decisions SET awaited = 0 WHERE number = ? AND awaited",
                 VALUES(WHOLE(number)), error)) {
        return false;
    }
    store->decision_counts.of[detector][true] -= (uint64_t)sqlite3_changes(store->db);
    store->decision_counts.of[detector][false] += (uint64_t)sqlite3_changes(store->db);
    return true;
}

bool decision_link(struct store *store, const struct decision *decision,
                   struct decision_links *links, struct error *error)
{
    bool good =
        links->previous == 0 ||
        (sql_whole(store,
                   "SELECT number FROM decisions WHERE awaited AND number ="
                   " (SELECT iif(flagged_by, flagged_by, number) FROM decisions WHERE number = ?)",
                   VALUES(WHOLE(links->previous)), &links->flagged_by, error) &&
         (links->flagged_by == links->previous ||
          stop_awaiting(store, decision->detector, links->previous, error)));
    links->awaited =
        links->flagged_by != 0 || (links->example == 0 && is_flagged(decision->selection.kind));
    return good;
}

static bool insert(struct store *store, const struct decision *decision,
                   const struct decision_links *links, struct error *error)
{
    const struct selection *selection = &decision->selection;
    store->decision_counts.of[decision->detector][links->awaited]++;
    return sql_run(
        store,
        "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?)",
        VALUES(WHOLE((int64_t)(decision->at_s * 1000)), WHOLE(decision->detector),
               TEXT(decision->id), WHOLE(links->previous), WHOLE(decision->learned),
               WHOLE(decision->model), REAL(decision->p), REAL(decision->threshold),
               WHOLE(selection->kind), REAL(selection->audit_share), WHOLE(selection->alarms),
               WHOLE(selection->others), BYTES(&decision->body), BYTES(&decision->reasons),
               BYTES(&decision->features), WHOLE(links->example), WHOLE(links->flagged_by),
               WHOLE(links->awaited), REAL(decision->novelty), REAL(decision->credit)),
        error);
}

bool decision_write(struct store *store, const struct decision *decision, struct error *error)
{
    struct id_key key = {IDS_OF_DECISIONS, decision->detector, decision->id, 0};
    struct id_key content = {IDS_OF_EXAMPLES, key.detector, key.id,
                             occurrence_digest(&decision->body)};
    struct decision_links links = {0};
    struct id_past past;
    if (!ids_find(store, key, &links.previous, error) ||
        !examples_find(store, content, &past, error)) {
        return false;
    }
    struct occurrence own = occurrence_of_score(&past, content.digest);
    links.example = own.seq;
    if (!decision_link(store, decision, &links, error) || !insert(store, decision, &links, error)) {
        return false;
    }
    uint64_t number = (uint64_t)sqlite3_last_insert_rowid(store->db);
    if (links.previous != 0) {
        ids_remove(store, key, links.previous);
    }
    ids_add(store, key, number);
    return examples_note_score(store, content, &past.latest, &own, number, error) &&
           queue_note_score(store, decision, number, links.previous, own.label != LABEL_NONE,
                            error);
}

struct selection column_selection(sqlite3_stmt *row, int first)
{
    uint64_t kind = column_whole(row, first);
    return (struct selection){
        .kind = kind <= SELECTION_NOVEL ? (enum selection_kind)kind : SELECTION_NONE,
        .audit_share = fmin(1, fmax(0, sqlite3_column_double(row, first + 1))),
        .alarms = column_whole(row, first + 2),
        .others = column_whole(row, first + 3)};
}

struct decision column_decision(sqlite3_stmt *row)
{
    struct decision decision = {.number = column_whole(row, 0),
                                .at_s = sqlite3_column_double(row, 1) / 1000,
                                .id = mem_text(column_text(row, 2)),
                                .learned = column_whole(row, 3),
                                .model = column_whole(row, 4),
                                .p = sqlite3_column_double(row, 5),
                                .threshold = sqlite3_column_double(row, 6),
                                .selection = column_selection(row, 7),
                                .novelty = sqlite3_column_type(row, 15) == SQLITE_NULL
                                               ? NAN
                                               : sqlite3_column_double(row, 15),
                                .label = (enum label)column_whole(row, 14)};
    column_bytes(row, 11, &decision.body);
    column_bytes(row, 12, &decision.reasons);
    column_bytes(row, 13, &decision.features);
    return decision;
}

/* Goes from an id's latest decision back through its open ones. */
struct walk {
    struct open_decisions *open;
    uint64_t wanted; /* a digest, until it has been met */
    uint64_t next, previous, flagged_by;
    struct buffer body;
};

static bool read_open(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct walk *walk = context;
    struct open_decisions *open = walk->open;
    struct decision *decision = &open->decision;
    struct selection selection = column_selection(row, 4);
    bool is_wanted = false;
    walk->wanted =
        walk->previous == column_whole(row, 0) || open->numbers.count == 0 ? walk->wanted : 0;
    if (walk->wanted != 0) {
        column_bytes(row, 8, &walk->body);
        is_wanted = occurrence_digest(&walk->body) == walk->wanted;
    }
    if (is_wanted || open->numbers.count == 0) {
        walk->wanted = is_wanted ? 0 : walk->wanted;
        open->leaves_later = open->numbers.count > 0;
        open->numbers.count = 0;
        decision->number = column_whole(row, 0);
        decision->p = sqlite3_column_double(row, 3);
        decision->selection = selection;
        column_bytes(row, 8, &decision->body);
        column_bytes(row, 9, &decision->features);
    }
    struct selection own = {selection.kind, selection.audit_share,
                            .alarms = decision->selection.own_alarms,
                            .others = decision->selection.own_others};
    selection_advance(&own);
    decision->selection =
        selection_outranks(&selection, &decision->selection) ? selection : decision->selection;
    decision->selection.own_alarms = own.alarms;
    decision->selection.own_others = own.others;
    VEC_PUSH(&open->numbers, column_whole(row, 0));
    walk->next = walk->previous = column_whole(row, 1);
    walk->flagged_by = column_whole(row, 2);
    return true;
}

bool decisions_find_open(struct store *store, struct id_key key, struct open_decisions *open,
                         struct error *error)
{
    struct walk walk = {open, .wanted = key.digest};
    open->decision.detector = key.detector;
    bool good = ids_find(store, (struct id_key){IDS_OF_DECISIONS, key.detector, key.id, 0},
                         &walk.next, error);
    /* Numbers must fall, so that a damaged link cannot make a circle. */
    for (uint64_t number = UINT64_MAX; good && walk.next != 0 && walk.next < number;) {
        number = walk.next;
        /* If this row is labelled or gone, the flag still counts, but not the content behind it. */
        walk.next = walk.flagged_by;
        good = sql_query(store,
                         "SELECT number, previous, flagged_by, p, selection, audit_share,"
                         " alarms_before, others_before, body, features FROM decisions"
                         " WHERE number = ? AND example = 0",
                         VALUES(WHOLE(number)), read_open, &walk, error);
    }
    buffer_free(&walk.body);
    return good;
}

bool decisions_close(struct store *store, const struct open_decisions *open, uint64_t example,
                     struct error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < open->numbers.count; i++) {
        good = stop_awaiting(store, open->decision.detector, open->numbers.items[i], error) &&
               sql_run(store, "UPDATE decisions SET example = ? WHERE number = ?",
                       VALUES(WHOLE(example), WHOLE(open->numbers.items[i])), error);
    }
    return good;
}

static bool read_last(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct decision *last = context;
    last->selection = column_selection(row, 0);
    column_bytes(row, 4, &last->body);
    column_bytes(row, 5, &last->features);
    last->credit = sqlite3_column_double(row, 6);
    return true;
}

bool decision_find_last(struct store *store, struct decision *last, struct error *error)
{
    return sql_query(
        store,
        "SELECT selection, audit_share, alarms_before, others_before, body, features, credit"
        " FROM decisions WHERE detector = ? ORDER BY learned DESC, number DESC LIMIT 1",
        VALUES(WHOLE(last->detector)), read_last, last, error);
}
