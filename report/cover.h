/* The few conjunctions of simple tests that account for most of a model's alarms. A model adds up
 * its clauses, so they only approximate it, and each says how well. Private to report/. */
#ifndef REPORT_COVER_H
#define REPORT_COVER_H

#include "report/trial.h"

enum { MOST_CAUSES = 8, MOST_TESTS = 4 };

struct cause {
    const struct trial_test *tests[MOST_TESTS];
    size_t test_count;
    /* An alarm counts for the first cause that it meets. */
    double share;     /* of all the alarms */
    double precision; /* the share of anomalies among its own alarms */
    double certainty; /* the share of all that meet it which raise an alarm */
};

/* Fills up to MOST_CAUSES, the largest first, and returns how many. */
size_t cover_alarms(struct trial *trial, struct cause *causes);

#endif
