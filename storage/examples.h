/* The table of labelled occurrences. Private to storage/. */
#ifndef STORAGE_EXAMPLES_H
#define STORAGE_EXAMPLES_H

#include "detector/occurrence.h"
#include "storage/sql.h"

/* All but `is_open`, for the id and the content that the key names. */
bool examples_find(struct store *store, struct id_key key, struct id_past *past,
                   struct error *error);
/* `decision` is the number of the last one about it, or 0. */
bool examples_add(struct store *store, struct id_key key, const struct occurrence *occurrence,
                  uint64_t decision, bool is_latest, struct error *error);
/* Makes `scored`, which may be none, the id's latest in place of `latest`. */
bool examples_note_score(struct store *store, struct id_key key, const struct occurrence *latest,
                         const struct occurrence *scored, uint64_t decision, struct error *error);

/* An id's label is remembered for as long as its entry or a decision about it is, so that a
 * repeated label is never learned twice. Deletes those in the range that have no decision left;
 * their entries must be gone. */
bool examples_release(struct store *store, uint64_t first, uint64_t last, struct error *error);

#endif
