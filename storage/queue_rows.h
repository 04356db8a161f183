/* Keeps the table `queue` in step with the decisions and labels. Private to storage/.
 *
 * A row is found by its id's `latest` decision. It has the decision that is `shown`, which is the
 * latest of the most urgent kind since the last label, and that one's place in the order. */
#ifndef STORAGE_QUEUE_ROWS_H
#define STORAGE_QUEUE_ROWS_H

#include "storage/queue.h"
#include "storage/sql.h"

/* For a decision that has just been given its number, after `previous`, which may be 0. */
bool queue_note_score(struct store *store, const struct decision *decision, uint64_t number,
                      uint64_t previous, bool has_label, struct error *error);
/* Works out the row for an id's latest decision afresh, after a change of its label. */
bool queue_review(struct store *store, uint64_t latest, struct error *error);
/* Drops the rows in this range whose decisions have been deleted. */
bool queue_drop_orphans(struct store *store, uint64_t first, uint64_t last, struct error *error);

#endif
