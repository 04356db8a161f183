/* Rebuilds the learners: the latest sound checkpoint, then the log after it. */
#ifndef STORAGE_RESTORE_H
#define STORAGE_RESTORE_H

#include "detector/roster.h"
#include "storage/store.h"

struct restored {
    struct roster roster;
    uint64_t seq;            /* of the last entry */
    uint64_t checkpoint_seq; /* 0 if none was used */
    uint64_t damaged_checkpoints;
    struct error damage; /* why the newest of those would not load */
};

/* Called after each entry of the tail. */
typedef void restore_observer(void *context, const struct roster *roster, const struct entry *entry,
                              struct learner_news news);

/* `notify` may be NULL. The caller frees the roster, which is empty on failure. */
bool restore_roster(struct store *store, restore_observer *notify, void *context,
                    struct restored *restored, struct error *error);

#endif
