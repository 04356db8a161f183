/* The approved model, and the records of those that served before it. Zero-initialise. */
#ifndef LEARNER_MONITOR_APPROVED_H
#define LEARNER_MONITOR_APPROVED_H

#include "learner/monitor/profile.h"
#include "learner/monitor/watch.h"

/* When an approval was given. A rollback brings back an earlier one, with its age. */
struct approval_date {
    double at_s;
    uint64_t examples; /* UINT64_MAX for now */
};

/* The candidate beside the approved model, since the later of the two began. Weighted. */
struct comparison {
    double examples;
    double only_candidate, only_approved; /* alarms that the other did not raise */
};

struct past_record {
    uint64_t model;
    struct error_count counts[2];
};

struct approved {
    struct watch watch; /* it began at the approval */
    double at_s;
    struct profile *profile; /* NULL if there is no model */
    struct comparison comparison;
    VEC(struct past_record) past; /* the latest few, oldest first */
};

/* Takes over the model, which is NULL to take the approval away. Its errors so far, in service or
 * as the candidate, come with it. */
void approved_replace(struct approved *approved, struct frozen *model, struct approval_date date,
                      const struct watch *candidate, struct window *window, bool selective);

void approved_free(struct approved *approved);
void approved_archive(struct archive *archive, struct approved *approved,
                      const struct window *window, bool selective);

#endif
