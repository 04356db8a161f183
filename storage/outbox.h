/* A gate's items, in order. They stay after the hub has confirmed them, for as long as retention
 * allows, so that whatever the cluster or the hub loses can be sent again. */
#ifndef STORAGE_OUTBOX_H
#define STORAGE_OUTBOX_H

#include "fleet/item.h"
#include "storage/retention.h"

/* In a transaction. It borrows the item, and gives it its number. */
bool outbox_add(struct store *store, struct item *item, struct error *error);

struct outbox_state {
    uint64_t confirmed; /* the hub has all up to this number */
    uint64_t backlog;   /* items after it */
    uint64_t trimmed;   /* the last confirmed one that retention took */
    uint64_t dropped;   /* how many it took from the backlog */
    uint64_t erased;    /* the last order that was carried out */
};

bool outbox_state(struct store *store, struct outbox_state *state, struct error *error);

/* As last counted. */
uint64_t outbox_backlog(const struct store *store);

/* The number may also go back. It reaches the disk with the next trim. */
bool outbox_confirm(struct store *store, uint64_t number, struct error *error);

/* Appends the items after `*number` until there are so many bytes, and advances it. */
bool outbox_read(struct store *store, uint64_t *number, size_t enough_bytes, struct buffer *content,
                 struct error *error);

/* In a transaction. Confirmed items go first, then quiet decisions, then flagged ones. A label that
 * is not confirmed never goes, nor does a decision while it has one here. Sets `more` if another
 * call would delete more. */
bool outbox_trim(struct store *store, const struct retention *limits, bool *more,
                 struct error *error);

#endif
