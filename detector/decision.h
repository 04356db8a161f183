/* A score that was given for a situation with an id, with all that its example will be made from.
 */
#ifndef DETECTOR_DECISION_H
#define DETECTOR_DECISION_H

#include "detector/entry.h"

/* Who gave a label, and why. Either may be NULL. */
struct remark {
    char *by, *note;
};

struct decision {
    uint64_t number;
    double at_s;
    uint32_t detector;
    char *id;
    uint64_t learned; /* examples behind the tables that scored it */
    uint64_t model;
    double p, threshold;
    struct selection selection;
    enum label label;             /* of its occurrence, as it stands now; not written */
    struct remark remark;         /* likewise */
    struct buffer body, features; /* the situation, and the rest of its observation */
    struct buffer reasons;        /* see detector/reasons.h */
};

/* Fixes what was scored, in place of any id and bytes that the decision owned. */
void decision_keep(struct decision *decision, const struct observation *observation);

/* Completes the entry for a label of its id. One that brings a different situation gets only the
 * selection. */
void decision_join(const struct decision *decision, struct entry *entry);

/* Returns whether it changed. Its id is NULL afterwards if it was about the entity itself. */
bool decision_scrub(struct decision *decision, const struct erasure *erasure);

/* All that is written but its number. Loading fills a zeroed decision. */
void decision_archive(struct archive *archive, struct decision *decision);

void remark_free(struct remark *remark);
void decision_free(struct decision *decision);

struct audit {
    double share;
    uint64_t seed;
};

/* Whether a scored situation is marked for inspection. Only one with an id can be, and the same id
 * always gets the same draw. `counts` are of the decisions so far, and are advanced. */
struct selection selection_draw(struct selection *counts, const char *id, bool alarm,
                                struct audit audit);

/* Advances the counts past a decision of this kind. */
static inline void selection_advance(struct selection *counts)
{
    counts->alarms += counts->kind == SELECTION_ALARM;
    counts->others += counts->kind != SELECTION_ALARM && counts->kind != SELECTION_NONE &&
                      selection_is_due(counts);
}

#endif
