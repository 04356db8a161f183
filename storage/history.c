#include "storage/history.h"

#include "storage/decision_rows.h"
#include "storage/record.h"

/* An id may have been scored thousands of times, each with a long input. */
enum { MOST_INPUT_BYTES = 16 << 20 };

/* One kind of row being gathered. Queries ask for one more than the limit, to learn of `more`. */
struct gathering {
    struct history *history;
    const struct history_range *range;
    uint64_t rows;
    size_t input_bytes;
};

/* Rows arrive oldest first, so the extra one is the first or the last. The last column counts
 * them. */
static bool is_extra(struct gathering *gathering, sqlite3_stmt *row)
{
    const struct history_range *range = gathering->range;
    bool over = column_whole(row, sqlite3_column_count(row) - 1) > range->limit;
    gathering->history->more = gathering->history->more || over;
    return gathering->rows++ == (range->latest ? 0 : range->limit) && over;
}

static bool read_structure(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct gathering *gathering = context;
    struct past_structure past = {.record = {.number = column_whole(row, 0),
                                             .born = column_whole(row, 1),
                                             .size = column_whole(row, 2),
                                             .hop = column_whole(row, 3)},
                                  .current = sqlite3_column_type(row, 4) == SQLITE_NULL,
                                  .lifetime = column_whole(row, 4)};
    if (!is_extra(gathering, row)) {
        VEC_PUSH(&gathering->history->structures, past);
    }
    return true;
}

static bool read_model(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct gathering *gathering = context;
    if (!is_extra(gathering, row)) {
        VEC_PUSH(&gathering->history->models,
                 (struct past_model){column_whole(row, 0), column_whole(row, 1),
                                     column_whole(row, 2), sqlite3_column_double(row, 3)});
    }
    return true;
}

static size_t input_bytes(const struct decision *decision)
{
    const struct remark *remark = &decision->remark;
    return decision->body.length + decision->reasons.length + decision->features.length +
           (remark->note != NULL ? strlen(remark->note) : 0);
}

static void drop_oldest_inputs(struct gathering *gathering)
{
    struct history *history = gathering->history;
    while (gathering->input_bytes > MOST_INPUT_BYTES && history->decisions.count > 1) {
        gathering->input_bytes -= input_bytes(&history->decisions.items[0]);
        decision_free(&history->decisions.items[0]);
        VEC_REMOVE(&history->decisions, 0);
        history->more = true;
    }
}

static struct remark column_remark(sqlite3_stmt *row, int first)
{
    const char *by = column_text(row, first);
    const char *note = column_text(row, first + 1);
    return (struct remark){by[0] != '\0' ? mem_text(by) : NULL,
                           note[0] != '\0' ? mem_text(note) : NULL};
}

static bool read_label(sqlite3_stmt *row, void *history, struct error *error)
{
    (void)error;
    ((struct history *)history)->label = (struct past_label){
        column_whole(row, 0), (enum label)column_whole(row, 1), column_remark(row, 2)};
    return true;
}

static bool read_decision(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    struct gathering *gathering = context;
    if (is_extra(gathering, row)) {
        return true;
    }
    if (gathering->input_bytes > MOST_INPUT_BYTES && !gathering->range->latest) {
        gathering->history->more = true;
        return true;
    }
    struct decision decision = column_decision(row);
    decision.remark = column_remark(row, DECISION_COLUMN_COUNT);
    VEC_PUSH(&gathering->history->decisions, decision);
    gathering->input_bytes += input_bytes(&decision);
    if (gathering->range->latest) {
        drop_oldest_inputs(gathering);
    }
    return true;
}

/* The first or last ?3 + 1 rows of a selection, oldest first, with their count as a last column. */
#define END_OF(selection, order) \
    "SELECT *, count(*) OVER () FROM (" selection " ORDER BY " order " LIMIT ?3 + 1) ORDER BY 1"
#define EITHER_END(selection, key) \
    (range->latest ? END_OF(selection, key " DESC, 1 DESC") : END_OF(selection, key ", 1"))

/* clang-format off */
#define DECISIONS(contents, remark, conditions) \
    "SELECT " DECISION_COLUMNS(contents) ", " remark " FROM decisions WHERE " conditions
#define DECISIONS_OF_AN_ID DECISIONS( \
    "body, reasons, features", OF_EXAMPLE("person") ", " OF_EXAMPLE("note"), \
    "+learned BETWEEN ?1 AND ?2 AND +detector = ?4 AND +number > ?5" \
    " AND number IN " DECISIONS_UP_TO("?6"))
/* Numbers rise with `learned`, so paging by number needs no index. */
#define DECISIONS_BY_NUMBER DECISIONS("NULL, NULL, NULL", "NULL, NULL", \
    "+learned BETWEEN ?1 AND ?2 AND +detector = ?4 AND number > ?5 AND ?6 = 0")
#define DECISIONS_BY_LEARNED DECISIONS("NULL, NULL, NULL", "NULL, NULL", \
    "learned BETWEEN ?1 AND ?2 AND detector = ?4 AND +number > ?5 AND ?6 = 0")
/* clang-format on */

static bool gather(struct store *store, const char *query, const struct sql_value *values,
                   sql_row_reader *read, struct gathering gathering, struct error *error)
{
    return sql_query(store, query, values, read, &gathering, error);
}

static bool gather_decisions(struct store *store, struct gathering start, struct error *error)
{
    const struct history_range *range = start.range;
    const char *query = range->id != NULL       ? EITHER_END(DECISIONS_OF_AN_ID, "1")
                        : range->only_decisions ? END_OF(DECISIONS_BY_NUMBER, "1")
                                                : EITHER_END(DECISIONS_BY_LEARNED, "learned");
    struct id_key key = {IDS_OF_DECISIONS, range->detector, range->id, 0};
    uint64_t latest = 0;
    return (range->id == NULL || ids_find(store, key, &latest, error)) &&
           gather(store, query,
                  VALUES(WHOLE(range->from), WHOLE(range->to), WHOLE(range->limit),
                         WHOLE(range->detector), WHOLE(range->after), WHOLE(latest)),
                  read_decision, start, error);
}

static bool find_label(struct store *store, const struct history_range *range,
                       struct history *history, struct error *error)
{
    uint64_t seq = 0;
    return ids_find(store, (struct id_key){IDS_OF_EXAMPLES, range->detector, range->id, 0}, &seq,
                    error) &&
           sql_query(store, "SELECT label_seq, label, person, note FROM examples WHERE seq = ?",
                     VALUES(WHOLE(seq)), read_label, history, error);
}

static bool find_related(struct store *store, const struct history_range *range,
                         struct history *history, struct error *error)
{
    size_t count = history->decisions.count;
    history->has_related = true;
    return count == 0 || related_read(store, range->detector, &history->decisions.items[count - 1],
                                      &history->related, error);
}

bool history_read(struct store *store, const struct history_range *range, struct history *history,
                  struct error *error)
{
    struct gathering start = {.history = history, .range = range};
    if (range->id != NULL || range->only_decisions) {
        return gather_decisions(store, start, error) &&
               (range->id == NULL || find_label(store, range, history, error)) &&
               (!range->with_related || find_related(store, range, history, error));
    }
    const struct sql_value *span =
        VALUES(WHOLE(range->from), WHOLE(range->to), WHOLE(range->limit), WHOLE(range->detector));
    bool good = gather(store,
                       EITHER_END("SELECT number, born, size, hop, lifetime FROM structures"
                                  " WHERE born BETWEEN ?1 AND ?2 AND detector = ?4",
                                  "number"),
                       span, read_structure, start, error) &&
                approvals_read(store, range->detector, range->from, range->to, range->limit,
                               &history->approvals, error) &&
                (range->for_report ||
                 (gather(store,
                         EITHER_END("SELECT number, learned, structure, threshold FROM models"
                                    " WHERE learned BETWEEN ?1 AND ?2 AND detector = ?4",
                                    "number"),
                         span, read_model, start, error) &&
                  gather_decisions(store, start, error)));
    for (size_t i = 0; good && i < history->structures.count; i++) {
        good =
            record_read_fields(store, range->detector, &history->structures.items[i].record, error);
    }
    return good;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < history->structures.count; i++) {
        fields_free(&history->structures.items[i].record.fields);
    }
    for (size_t i = 0; i < history->decisions.count; i++) {
        decision_free(&history->decisions.items[i]);
    }
    for (size_t i = 0; i < history->approvals.count; i++) {
        approval_free(&history->approvals.items[i]);
    }
    related_free(&history->related);
    remark_free(&history->label.remark);
    free(history->approvals.items);
    free(history->structures.items);
    free(history->models.items);
    free(history->decisions.items);
}
