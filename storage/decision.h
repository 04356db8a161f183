/* The decision log: each score that was given for a situation with an id. */
#ifndef STORAGE_DECISION_H
#define STORAGE_DECISION_H

#include "base/buffer.h"
#include "situation/erasure.h"
#include "storage/store.h"

struct decision {
    uint64_t number;
    double at_s;
    uint32_t detector;
    char *id;
    uint64_t learned; /* examples behind the tables that scored it */
    uint64_t model;
    double p, threshold;
    struct selection selection;
    enum label label; /* as it stands now; not written */
    struct buffer body;
    struct buffer reasons; /* see storage/reasons.h */
};

/* Returns whether it changed. Its id is NULL afterwards if it was about the entity itself. */
bool decision_scrub(struct decision *decision, const struct erasure *erasure);
void decision_free(struct decision *decision);

bool decision_write(struct store *store, const struct decision *decision, struct error *error);
/* The detector's latest decision about `decision->id`, without its reasons. Its number stays 0 if
 * there is none. It counts as an alarm if any decision about that id was one. */
bool decision_find(struct store *store, struct decision *decision, struct error *error);
/* The counts that the detector's next decision should carry. */
bool decision_next_counts(struct store *store, uint32_t detector, struct selection *counts,
                          struct error *error);

/* Advances the counts past a decision of this kind. */
static inline void selection_advance(struct selection *counts)
{
    counts->alarms += counts->kind == SELECTION_ALARM;
    counts->others += counts->kind != SELECTION_ALARM && counts->kind != SELECTION_NONE &&
                      selection_is_due(counts);
}

#endif
