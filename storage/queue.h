/* The queue: flagged decisions that have no label, one for each id, most urgent first. */
#ifndef STORAGE_QUEUE_H
#define STORAGE_QUEUE_H

#include "detector/decision.h"
#include "storage/store.h"

/* Why an item is there, in order of urgency. The values are stored. */
enum queue_why { WHY_ALARM, WHY_NOVEL, WHY_AUDIT, WHY_KINDS };
/* It ends in NULL. */
extern const char *const QUEUE_WHY_NAMES[WHY_KINDS + 1];

/* Counting takes time, so it stops here. */
enum { QUEUE_MOST_COUNTED = 10000 };

struct queue_range {
    uint32_t detector;
    enum queue_why why; /* WHY_KINDS for any */
    /* It starts after the item with this id, or else this decision; or at the top. That item may
     * have been labelled since. */
    char *after_id;
    uint64_t after;
    uint64_t limit;
};

struct queue_item {
    enum queue_why why;
    struct decision decision; /* with its input and reasons */
};

/* Zero-initialise. */
struct queue {
    VEC(struct queue_item) items;
    bool more;
};

/* WHY_KINDS if it is not flagged. */
enum queue_why queue_why(const struct decision *decision);

/* Free the queue even on failure. */
bool queue_read(struct store *store, const struct queue_range *range, struct queue *queue,
                struct error *error);
void queue_free(struct queue *queue);

/* Fills a count for each kind. */
bool queue_count(struct store *store, uint32_t detector, uint64_t *counts, struct error *error);

#endif
