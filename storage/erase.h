/* Takes an entity's name out of every table, and then out of the files. */
#ifndef STORAGE_ERASE_H
#define STORAGE_ERASE_H

#include "situation/erasure.h"
#include "storage/store.h"

/* Rows that were changed or deleted. */
struct erased {
    uint64_t entries, decisions, models, reports, approvals;
};

/* Appends the text without the name, and returns whether it was there. */
typedef bool text_scrubber(const struct erasure *erasure, const char *text, struct buffer *out);

/* Inside a transaction, which must also write a checkpoint, since this deletes them all.
 * `scrub_report` knows the reports' JSON. */
bool erase_rows(struct store *store, const struct erasure *erasure, text_scrubber *scrub_report,
                struct erased *erased, struct error *error);

/* Outside a transaction. Old copies of a row linger in free space and in the WAL, so after an
 * erasure this rewrites the database and empties the WAL. It does nothing if that has been done.
 * It never waits for a reader that is in the way, but fails with `*is_blocked` set. */
bool erase_remnants(struct store *store, bool *is_blocked, struct error *error);

/* Inside a transaction that deletes a name in some other way. */
bool erase_expect_remnants(struct store *store, struct error *error);

#endif
