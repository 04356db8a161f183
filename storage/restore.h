/* Rebuilds the learner at start-up: the latest sound checkpoint, then the log after it. */
#ifndef STORAGE_RESTORE_H
#define STORAGE_RESTORE_H

#include "learner/entry.h"
#include "storage/store.h"

struct restored {
    struct learner *learner; /* NULL if the log is empty */
    uint64_t seq;            /* of the last entry */
    uint64_t checkpoint_seq; /* 0 if none was used */
    uint64_t damaged_checkpoints;
};

/* Called after each entry of the tail. */
typedef void restore_observer(void *context, const struct learner *learner, uint64_t seq,
                              struct learner_news news);

bool restore_learner(struct store *store, restore_observer *observe, void *context,
                     struct restored *restored, struct error *error);

#endif
