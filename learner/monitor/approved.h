/* The model that an operator has approved. It never changes, and snapshots share it. Any thread may
 * hold and release one. */
#ifndef LEARNER_MONITOR_APPROVED_H
#define LEARNER_MONITOR_APPROVED_H

#include <stdatomic.h>

#include "learner/monitor/frozen.h"

struct approved {
    atomic_size_t holders;
    struct frozen model; /* `born` is when it was approved */
};

/* Both allow NULL. */
struct approved *approved_hold(struct approved *approved);
void approved_release(struct approved *approved);

/* Puts the model with this text in service, or with an empty text takes the approval away. */
bool learner_approve(struct learner *learner, uint64_t number, const char *text,
                     struct error *error);
/* NULL if there is none. The caller releases it. */
struct approved *learner_approved(const struct learner *learner);

void approved_archive(struct archive *archive, struct approved **approved);

#endif
