/*
 * The learning of the program. Now and then every table is fitted afresh to the window, and clauses
 * are added, widened and dropped. The window is a set, so neither the order in which labels came
 * nor their having been corrected leaves a trace. The waits grow with the window, so the cost of an
 * example does not.
 */
#ifndef LEARNER_SEARCH_SEARCH_H
#define LEARNER_SEARCH_SEARCH_H

#include "base/random.h"
#include "learner/expert/domain.h"
#include "learner/expert/start.h"
#include "learner/guard/guard.h"
#include "learner/publish/alarm.h"
#include "learner/publish/budget.h"

/* Set what it borrows, and zero the rest. */
struct search {
    const struct learner_settings *settings;
    const struct start *start;
    const domain *domain;
    struct random *random;
    struct window *window;
    struct model *model;
    struct guard *guard;
    struct alarm *alarm;
    const struct budget *budget;

    bool is_audited; /* labels come for alarms and audits alone; its owner sets it */

    uint64_t fitted_at; /* examples */
    double label_age;   /* a running mean, over the examples, of the observations since the newest
                           label */
    double slope;  /* the share of their effects that the tables were printed with; 0 before the
                          first fit */
    uint64_t fits; /* by which clauses and columns take turns */
    uint64_t scouted,
        paired; /* columns that have been split in half, and pairs that have been compared */
    double loss, usual_loss;  /* nats since the last fit, and for each example before it */
    uint64_t corrections;     /* since the last fit */
    uint64_t first_corrected; /* the earliest example among those */
};

/* Each returns whether a fit is due. `p` is what the example scored before it was learned. */
bool search_observe(struct search *search, const struct window_row *row, double p,
                    uint64_t label_age);
bool search_correct(struct search *search, const struct window_row *row);

/* Unless `may_revise`, clauses are only added. */
void search_fit(struct search *search, bool may_revise);

/* Sets the threshold alone, for tables that are not the search's. */
void search_choose_threshold(struct search *search);

void search_archive(struct archive *archive, struct search *search);

#endif
