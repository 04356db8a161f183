/* How a labelled situation came to be inspected. Labels are typical of the traffic only if nobody
 * chose them by their score; docs/inspection.md has the weights that undo such a choice. */
#ifndef LEARNER_EXAMPLE_SELECTION_H
#define LEARNER_EXAMPLE_SELECTION_H

#include "base/archive.h"

/* The values are stored. */
enum selection_kind {
    SELECTION_NONE, /* it was taught without having been scored */
    SELECTION_ALARM,
    SELECTION_AUDIT,
    SELECTION_QUIET,
};

struct selection {
    enum selection_kind kind;
    double audit_share; /* when it was scored */
    /* Decisions logged before it: alarms, and others that were due a label. */
    uint64_t alarms, others;
    /* Those among all that were about its id, which one label answers together. */
    uint64_t own_alarms, own_others;
};

/* Whether a label is expected. With an audit, only the marked items are due one. */
static inline bool selection_is_due(const struct selection *selection)
{
    return selection->kind != SELECTION_QUIET || selection->audit_share == 0;
}

/* The chance that the item had of being marked for inspection. */
static inline double selection_probability(const struct selection *selection)
{
    return selection->kind == SELECTION_ALARM ? 1 : selection->audit_share;
}

/* Inversely proportional to that chance, and at most 1. A label that nobody asked for had a chance
 * that is not known, so it counts for nothing. */
static inline double selection_weight(const struct selection *selection)
{
    if (selection->audit_share == 0) {
        return 1;
    }
    return selection_is_due(selection) ? selection->audit_share / selection_probability(selection)
                                       : 0;
}

void selection_archive(struct archive *archive, struct selection *selection);

/* Compares the alarms' share of some labels with their share of the decisions that those span.
 * Zero-initialise. */
struct coverage {
    uint64_t labels;
    uint64_t alarms, others; /* decisions that they answer */
    struct selection first, last;
};

void coverage_count(struct coverage *coverage, const struct selection *selection);
/* Whether alarms have clearly been labelled more often than the others that were due. */
bool coverage_is_lopsided(const struct coverage *coverage);
/* Whether they have not been, as far as the counts go. */
bool coverage_looks_fair(const struct coverage *coverage);
void coverage_archive(struct archive *archive, struct coverage *coverage);

#endif
