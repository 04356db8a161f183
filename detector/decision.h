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
    double novelty;  /* NaN if it was not known */
    double credit;   /* for picking novel items, after this one */
    bool is_sampled; /* it goes to the log too, as traffic; not written */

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

/* What marking keeps from one decision to the next. Zero-initialise. */
struct marking {
    struct selection counts; /* of the decisions so far */
    double credit;           /* see novelty/pick.h */
};

struct marking_rules {
    double audit_share;
    uint64_t audit_seed; /* the same id always gets the same draw */
    double novel_share;
    bool samples_traffic;
};

/* Marks a decision that has its id, score and threshold, as an alarm, an audit, novel or quiet.
 * Only one with an id can be marked. */
void decision_mark(struct decision *decision, const struct observation *observation,
                   const struct world *world, struct marking *marking, struct marking_rules rules);

/* Takes up the marking as it stood after a decision. */
struct marking marking_after(const struct decision *decision);

/* Advances the counts past a decision of this kind. */
static inline void selection_advance(struct selection *counts)
{
    bool is_due = counts->kind != SELECTION_NONE && selection_is_due(counts);
    counts->alarms += is_due && selection_stands_out(counts);
    counts->others += is_due && !selection_stands_out(counts);
}

#endif
