/* Earlier decisions that share an entity with a given one. */
#ifndef STORAGE_RELATED_H
#define STORAGE_RELATED_H

#include "detector/decision.h"
#include "situation/entities.h"
#include "storage/store.h"

/* Entities have no index, which every score would pay for. So only this many decisions before the
 * given one are searched, and fewer if their inputs are long. */
enum { RELATED_SEARCHED = 20000 };

struct related_decision {
    struct decision decision; /* with its input and label */
    uint32_t shared;          /* a bit for each entity */
};

/* Zero-initialise. */
struct related {
    struct entities entities;               /* the first 32 of the given decision's */
    VEC(struct related_decision) decisions; /* the latest first, and a few for each entity */
    struct arena arena;
};

/* It borrows from `decision`, which needs its input. Free it even on failure. */
bool related_read(struct store *store, uint32_t detector, const struct decision *decision,
                  struct related *related, struct error *error);
void related_free(struct related *related);

#endif
