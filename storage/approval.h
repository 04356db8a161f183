/* The record of approvals and rollbacks. Approvals form a stack, which a rollback pops. */
#ifndef STORAGE_APPROVAL_H
#define STORAGE_APPROVAL_H

#include "storage/log.h"

struct approval {
    uint32_t detector;
    bool is_rollback;
    bool was_ready;     /* the verdict on its model. Before it is written, that on the candidate */
    uint64_t candidate; /* not stored */
    bool forced;
    char *by, *note;
    char *account;  /* that the request came from */
    bool has_model; /* false after rolling back the first approval */
    uint64_t model;
    uint64_t learned;     /* examples, when it was asked for */
    struct buffer report; /* as JSON, as it stood then; not read in lists */

    uint64_t seq; /* these two are set when it is read */
    double at_s;
};

typedef VEC(struct approval) approvals;

/* Appends it to the log and the record. Fills in `entry`, and a rollback's model. */
enum log_result approval_write(struct store *store, struct approval *approval, struct entry *entry,
                               struct error *error);
/* The latest `limit` from `from` to `to` examples, oldest first. */
bool approvals_read(struct store *store, uint32_t detector, uint64_t from, uint64_t to,
                    uint64_t limit, approvals *list, struct error *error);
/* Appends the report that was stored with the approval `seq`. */
bool approval_read_report(struct store *store, uint32_t detector, uint64_t seq,
                          struct buffer *report, struct error *error);
void approval_free(struct approval *approval);

#endif
