/* Labels as they really arrive: late, repeated, corrected and withdrawn. detector/occurrence.h has
 * the rules. */
#ifndef STORAGE_LABELS_H
#define STORAGE_LABELS_H

#include "detector/decision.h"
#include "storage/log.h"

/* Takes an entry with a label, and an id or a body or both. Completes it as an example or a
 * correction. */
enum log_result labels_add(struct store *store, struct entry *entry, const struct remark *remark,
                           struct error *error);

#endif
