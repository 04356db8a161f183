/* Labels as they really arrive: late, repeated, corrected and withdrawn. */
#ifndef STORAGE_LABELS_H
#define STORAGE_LABELS_H

#include "storage/log.h"

/* An id counts once with the same content, and is refused with other content. If it has been
 * scored, the entry gets that decision's selection. */
enum log_result labels_add_example(struct store *store, struct entry *entry, struct error *error);
/* Given an id and a label, completes the entry: as an example if the id has only been scored, and
 * as a correction if it has had a label. */
enum log_result labels_add_label(struct store *store, struct entry *entry, struct error *error);
/* The id's label as it stands, which may be none. */
bool labels_find(struct store *store, uint32_t detector, const char *id, enum label *label,
                 struct error *error);

#endif
