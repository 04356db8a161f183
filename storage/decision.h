/* The decision log: each score that was given for a situation with an id. */
#ifndef STORAGE_DECISION_H
#define STORAGE_DECISION_H

#include "base/buffer.h"
#include "detector/decision.h"
#include "situation/erasure.h"
#include "storage/store.h"

bool decision_write(struct store *store, const struct decision *decision, struct error *error);
/* The selection and the observation of `last->detector`'s latest decision, if it has one. */
bool decision_find_last(struct store *store, struct decision *last, struct error *error);

#endif
