#include "storage/approval.h"

#include <inttypes.h>

#include "storage/record.h"
#include "storage/sql.h"

/* A row's `top` is the approval that is in force after it, and an approval's `beneath` is the one
 * that it replaced. 0 stands for none. */
static bool find_top(struct store *store, struct approval *approval, uint64_t *beneath,
                     uint64_t *top, struct approval_date *date, struct error *error)
{
    if (!sql_whole(store, "SELECT top FROM approvals WHERE detector = ? ORDER BY seq DESC LIMIT 1",
                   VALUES(WHOLE(approval->detector)), beneath, error)) {
        return false;
    }
    approval->has_model = true;
    if (!approval->is_rollback) {
        return true;
    }
    if (*beneath == 0) {
        return FAIL(error, ERROR_CONFLICT,
                    "no approval is in force, so there is nothing to roll back");
    }
    uint64_t at_ms = 0;
    bool read = sql_whole(store, "SELECT beneath FROM approvals WHERE seq = ?",
                          VALUES(WHOLE(*beneath)), top, error) &&
                sql_whole(store, "SELECT model FROM approvals WHERE seq = ?", VALUES(WHOLE(*top)),
                          &approval->model, error) &&
                sql_whole(store, "SELECT learned FROM approvals WHERE seq = ?", VALUES(WHOLE(*top)),
                          &date->examples, error) &&
                sql_whole(store, "SELECT at_ms FROM approvals WHERE seq = ?", VALUES(WHOLE(*top)),
                          &at_ms, error);
    date->at_s = (double)at_ms / 1000;
    approval->has_model = *top != 0;
    return read;
}

enum log_result approval_write(struct store *store, struct approval *approval, struct entry *entry,
                               struct error *error)
{
    uint64_t beneath = 0;
    uint64_t top = 0;
    struct record model = {.detector = approval->detector};
    struct approval_date date = {(double)store->now_ms / 1000, UINT64_MAX};
    bool good = find_top(store, approval, &beneath, &top, &date, error) &&
                (!approval->has_model || record_read_model(store, approval->model, &model, error));
    entry_free(entry);
    *entry = entry_for_approval(approval->model, buffer_text(&model.bytes), date);
    bool was_ready =
        approval->was_ready && approval->has_model && approval->model == approval->candidate;
    entry->detector = approval->detector;
    record_free(&model);
    good = good && log_append(store, entry, error) == LOG_ADDED &&
           sql_run(store, "INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   VALUES(WHOLE(entry->seq), WHOLE(store->now_ms), WHOLE(approval->detector),
                          WHOLE(approval->learned), WHOLE(approval->is_rollback),
                          WHOLE(approval->forced), WHOLE(was_ready), WHOLE(approval->model),
                          WHOLE(approval->is_rollback ? top : entry->seq), WHOLE(beneath),
                          TEXT(approval->by), TEXT(approval->account), TEXT(approval->note),
                          TEXT(approval->report.data)),
                   error);
    return good ? LOG_ADDED : LOG_FAILED;
}

static bool read_approval(sqlite3_stmt *row, void *context, struct error *error)
{
    (void)error;
    approvals *list = context;
    VEC_PUSH(list, (struct approval){.seq = column_whole(row, 0),
                                     .at_s = sqlite3_column_double(row, 1) / 1000,
                                     .learned = column_whole(row, 2),
                                     .is_rollback = column_whole(row, 3) != 0,
                                     .forced = column_whole(row, 4) != 0,
                                     .model = column_whole(row, 5),
                                     .has_model = column_whole(row, 6) != 0,
                                     .by = mem_text(column_text(row, 7)),
                                     .note = mem_text(column_text(row, 8)),
                                     .account = mem_text(column_text(row, 9)),
                                     .was_ready = column_whole(row, 10) != 0});
    return true;
}

bool approvals_read(struct store *store, uint32_t detector, uint64_t from, uint64_t to,
                    uint64_t limit, approvals *list, struct error *error)
{
    return sql_query(store,
                     "SELECT * FROM (SELECT seq, at_ms, learned, is_rollback, forced, model, top,"
                     " person, note, account, was_ready FROM approvals"
                     " WHERE detector = ? AND learned BETWEEN ? AND ?"
                     " ORDER BY seq DESC LIMIT ?) ORDER BY seq",
                     VALUES(WHOLE(detector), WHOLE(from), WHOLE(to), WHOLE(limit)), read_approval,
                     list, error);
}

bool approval_read_report(struct store *store, uint32_t detector, uint64_t seq,
                          struct buffer *report, struct error *error)
{
    return sql_text(store, "SELECT report FROM approvals WHERE seq = ? AND detector = ?",
                    VALUES(WHOLE(seq), WHOLE(detector)), report, error) &&
           (report->length > 0 ||
            FAIL(error, ERROR_BAD_REQUEST,
                 "entry %" PRIu64 " is not an approval or rollback of this detector", seq));
}

void approval_free(struct approval *approval)
{
    free(approval->account);
    free(approval->by);
    free(approval->note);
    buffer_free(&approval->report);
}
