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
    SELECTION_NOVEL, /* quiet and not audited, but picked as unusual */
};

struct selection {
    enum selection_kind kind;
    double audit_share; /* when it was scored */
    /* Decisions logged before it that were due a label: those that stood out, and the others. */
    uint64_t alarms, others;
    /* Those among all that were about its id, which one label answers together. */
    uint64_t own_alarms, own_others;
};

/* Whether the error rates expect a label. With an audit, only alarms and audits are due one: the
 * audit is drawn among novel items too, and so stands for them. */
static inline bool selection_is_due(const struct selection *selection)
{
    return selection->kind < SELECTION_QUIET || selection->audit_share == 0;
}

/* Whether it was marked for what it is like, so that such labels are not typical. */
static inline bool selection_stands_out(const struct selection *selection)
{
    return selection->kind == SELECTION_ALARM || selection->kind == SELECTION_NOVEL;
}

/* Whether an earlier decision about an id is why it was inspected, rather than a later one. */
static inline bool selection_outranks(const struct selection *earlier,
                                      const struct selection *later)
{
    return earlier->kind == SELECTION_ALARM ||
           (earlier->kind == SELECTION_NOVEL && later->kind == SELECTION_QUIET);
}

/* The chance that the item had of being an alarm or an audit. */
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
