/* The decision log: each score that was given for a situation with an id. */
#ifndef STORAGE_DECISION_H
#define STORAGE_DECISION_H

#include "base/buffer.h"
#include "detector/decision.h"
#include "situation/erasure.h"
#include "storage/store.h"

bool decision_write(struct store *store, const struct decision *decision, struct error *error);
/* The counts that the detector's next decision should carry. */
bool decision_next_counts(struct store *store, uint32_t detector, struct selection *counts,
                          struct error *error);

#endif
