#include "storage/strays.h"

#include "detector/occurrence.h"
#include "storage/decision.h"
#include "storage/examples.h"
#include "storage/labels.h"
#include "storage/sql.h"

/* The values are stored. One that is applied changed an earlier occurrence from `was`, or repeated
 * that. */
enum stray_state { STRAY_UNKNOWN, STRAY_CONFLICT, STRAY_APPLIED };

enum { LISTED = 10, APPLIED_KEPT_DAYS = 30 };

struct kept {
    struct item item; /* with its row's number */
    double at_s;
    enum stray_state state;
    enum label was;
};

typedef VEC(struct kept) kept_list;

void entries_free(entry_list *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        entry_free(&entries->items[i]);
    }
    free(entries->items);
    *entries = (entry_list){0};
}

static bool read_kept(sqlite3_stmt *row, void *list, struct error *error)
{
    struct kept kept = {{.number = column_whole(row, 0)},
                        sqlite3_column_double(row, 1) / 1000,
                        (enum stray_state)column_whole(row, 2),
                        (enum label)column_whole(row, 3)};
    bool is_sound =
        column_item(row, 4, &kept.item) && kept.item.entry.id != NULL && kept.was <= LABEL_ANOMALY;
    VEC_PUSH((kept_list *)list, kept);
    return is_sound || FAIL(error, ERROR_DAMAGED, "a label that awaits its decision is damaged");
}

static bool find(struct store *store, uint32_t detector, const char *id, kept_list *list,
                 struct error *error)
{
    return sql_query(store,
                     "SELECT number, at_ms, state, was, item FROM strays"
                     " WHERE detector = ? AND id = ? ORDER BY number",
                     VALUES(WHOLE(detector), TEXT(id)), read_kept, list, error);
}

static void kept_free(kept_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        item_free(&list->items[i].item);
    }
    free(list->items);
}

static bool keep(struct store *store, uint32_t detector, struct kept kept, struct error *error)
{
    struct buffer bytes = {0};
    struct archive archive = archive_saver(&bytes);
    item_archive(&archive, &kept.item);
    const char *id = kept.item.entry.id;
    /* A client may repeat what was not acknowledged. */
    bool good =
        sql_run(store,
                "INSERT INTO strays SELECT NULL, ?1, ?2, ?3, ?4, ?5, ?6 WHERE NOT EXISTS"
                " (SELECT 1 FROM strays WHERE state = ?4 AND item = ?6 AND ?4 != 2 AND number ="
                " (SELECT max(number) FROM strays WHERE detector = ?2 AND id = ?3))",
                VALUES(WHOLE(kept.at_s * 1000), WHOLE(detector), TEXT(id), WHOLE(kept.state),
                       WHOLE(kept.was), BYTES(&bytes)),
                error);
    buffer_free(&bytes);
    return good;
}

static bool release(struct store *store, const struct kept *kept, struct error *error)
{
    return sql_run(store, "DELETE FROM strays WHERE number = ?", VALUES(WHOLE(kept->item.number)),
                   error);
}

static struct entry copy_of(const struct entry *entry, uint32_t detector)
{
    struct entry copy = {.detector = detector,
                         .id = entry->id != NULL ? mem_text(entry->id) : NULL,
                         .label = entry->label};
    buffer_append(&copy.body, entry->body.data, entry->body.length);
    buffer_append(&copy.features, entry->features.data, entry->features.length);
    return copy;
}

static enum log_result apply(struct store *store, uint32_t detector, const struct item *label,
                             entry_list *added, struct error *error)
{
    struct entry entry = copy_of(&label->entry, detector);
    enum log_result result = labels_add(store, &entry, &label->remark, error);
    if (result == LOG_ADDED) {
        VEC_PUSH(added, entry);
    } else {
        entry_free(&entry);
    }
    return result;
}

/* Tries those that wait, and with `moving` also those that were applied after that time. */
static bool try_again(struct store *store, uint32_t detector, const kept_list *list,
                      double moving_s, entry_list *added, struct error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct kept *kept = &list->items[i];
        if (kept->state == STRAY_APPLIED && !(kept->at_s > moving_s)) {
            continue;
        }
        bool is_refused = apply(store, detector, &kept->item, added, error) == LOG_FAILED;
        if (is_refused ? store_has_failed(error) : !release(store, kept, error)) {
            return false;
        }
    }
    return true;
}

/* Withdrawing a label that waits leaves nothing to wait for. */
static bool withdraw(struct store *store, const struct entry *entry, bool *was_there,
                     struct error *error)
{
    bool good = sql_run(store, "DELETE FROM strays WHERE detector = ? AND id = ? AND state != 2",
                        VALUES(WHOLE(entry->detector), TEXT(entry->id)), error);
    *was_there = sqlite3_changes(store->db) > 0;
    return good;
}

static enum log_result add_with_id(struct store *store, struct entry *entry, struct kept *own,
                                   bool was_acknowledged, struct error *error)
{
    bool withdrew = false;
    if (entry->label == LABEL_NONE && !withdraw(store, entry, &withdrew, error)) {
        return LOG_FAILED;
    }
    enum log_result result = labels_add(store, entry, &own->item.remark, error);
    if (result != LOG_FAILED) {
        bool met_earlier = own->item.entry.body.length == 0 &&
                           (result == LOG_REPEATED || entry->kind == ENTRY_CORRECTION);
        own->state = STRAY_APPLIED;
        own->was = result == LOG_REPEATED ? entry->label : entry->was;
        return !met_earlier || keep(store, entry->detector, *own, error) ? result : LOG_FAILED;
    }
    if (store_has_failed(error) || !(was_acknowledged || error->code == ERROR_UNKNOWN_ID)) {
        return LOG_FAILED;
    }
    own->state = error->code == ERROR_UNKNOWN_ID ? STRAY_UNKNOWN : STRAY_CONFLICT;
    return (withdrew || keep(store, entry->detector, *own, error)) &&
                   sql_whole(store, "SELECT max(seq) FROM log", NULL, &entry->seq, error)
               ? LOG_PENDING
               : LOG_FAILED;
}

static enum log_result add_label(struct store *store, struct entry *entry,
                                 const struct remark *remark, bool was_acknowledged,
                                 entry_list *added, struct error *error)
{
    if (entry->id == NULL) {
        return labels_add(store, entry, remark, error);
    }
    struct kept own = {
        .item = {.kind = ITEM_LABEL, .detector = "", .entry = copy_of(entry, 0), .remark = *remark},
        entry->at_s};
    enum log_result result = add_with_id(store, entry, &own, was_acknowledged, error);
    entry_free(&own.item.entry);
    kept_list list = {0};
    if (result == LOG_ADDED && entry->kind == ENTRY_EXAMPLE &&
        !(find(store, entry->detector, entry->id, &list, error) &&
          try_again(store, entry->detector, &list, INFINITY, added, error))) {
        result = LOG_FAILED;
    }
    kept_free(&list);
    return result;
}

enum log_result strays_add_label(struct store *store, struct entry *entry,
                                 const struct remark *remark, entry_list *added,
                                 struct error *error)
{
    return add_label(store, entry, remark, false, added, error);
}

bool strays_add_forwarded(struct store *store, const struct item *label, entry_list *added,
                          struct error *error)
{
    struct entry entry = copy_of(&label->entry, label->entry.detector);
    entry.at_s = label->entry.at_s;
    size_t place = added->count;
    VEC_PUSH(added, (struct entry){0}); /* ahead of the strays that it releases */
    enum log_result result = add_label(store, &entry, &label->remark, true, added, error);
    if (result == LOG_ADDED) {
        added->items[place] = entry;
    } else {
        VEC_REMOVE(added, place);
        entry_free(&entry);
    }
    return result != LOG_FAILED;
}

/* If the decision starts an occurrence, the labels that were given since it are taken off the one
 * before. `moving_s` is then its time. */
static bool undo_later(struct store *store, const struct decision *decision, const kept_list *list,
                       double *moving_s, entry_list *added, struct error *error)
{
    size_t first = 0;
    while (first < list->count && !(list->items[first].state == STRAY_APPLIED &&
                                    list->items[first].at_s > decision->at_s)) {
        first++;
    }
    if (first == list->count) {
        return true;
    }
    struct id_key key = {IDS_OF_EXAMPLES, decision->detector, decision->id,
                         occurrence_digest(&decision->body)};
    struct id_past past;
    if (!examples_find(store, key, &past, error)) {
        return false;
    }
    if (past.latest.seq == 0 || occurrence_of_score(&past, key.digest).seq != 0) {
        return true;
    }
    *moving_s = decision->at_s;
    struct item undoing = {.entry = {.id = decision->id, .label = list->items[first].was}};
    return apply(store, decision->detector, &undoing, added, error) != LOG_FAILED ||
           !store_has_failed(error);
}

bool strays_add_decision(struct store *store, const struct decision *decision, entry_list *added,
                         struct error *error)
{
    kept_list list = {0};
    double moving_s = INFINITY;
    bool good = find(store, decision->detector, decision->id, &list, error) &&
                undo_later(store, decision, &list, &moving_s, added, error) &&
                decision_write(store, decision, error) &&
                try_again(store, decision->detector, &list, moving_s, added, error);
    kept_free(&list);
    return good;
}

bool strays_trim(struct store *store, const struct retention *limits, uint64_t *dropped,
                 struct error *error)
{
    double day_ms = 86400e3;
    double now_ms = (double)store->now_ms;
    uint64_t most = limits->entries > 0 ? limits->entries : INT64_MAX;
    bool good =
        sql_run(store,
                "DELETE FROM strays WHERE state = 2"
                " AND (at_ms < ? OR number <= (SELECT max(number) FROM strays) - ?)",
                VALUES(REAL(now_ms - APPLIED_KEPT_DAYS * day_ms), WHOLE(most)), error) &&
        sql_run(
            store,
            "DELETE FROM strays WHERE at_ms < ? OR number <= (SELECT max(number) FROM strays) - ?",
            VALUES(REAL(limits->days > 0 ? now_ms - limits->days * day_ms : 0), WHOLE(most)),
            error);
    *dropped += good ? (uint64_t)sqlite3_changes(store->db) : 0;
    return good;
}

static bool read_stray(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct stray_list *list = context;
    uint64_t detector = column_whole(row, 0);
    if (detector < MAX_DETECTORS && list->counts[detector]++ < LISTED) {
        VEC_PUSH(&list->oldest, (struct stray){(uint32_t)detector, mem_text(column_text(row, 1)),
                                               sqlite3_column_double(row, 2) / 1000,
                                               column_whole(row, 3) == STRAY_CONFLICT});
    }
    return true;
}

bool strays_list(struct store *store, struct stray_list *list, struct error *error)
{
    return sql_query(
        store, "SELECT detector, id, at_ms, state FROM strays WHERE state != 2 ORDER BY number",
        NULL, read_stray, list, error);
}

void stray_list_free(struct stray_list *list)
{
    for (size_t i = 0; i < list->oldest.count; i++) {
        free(list->oldest.items[i].id);
    }
    free(list->oldest.items);
    *list = (struct stray_list){0};
}
