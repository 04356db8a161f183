/* Whether the model can run unattended until the next maintenance, and why. */
#ifndef LEARNER_MONITOR_REPORT_H
#define LEARNER_MONITOR_REPORT_H

#include "learner/monitor/bounds.h"
#include "learner/monitor/checks.h"
#include "learner/monitor/monitor.h"

struct reported_rate {
    uint64_t trials, errors, restarts;
    double lower, upper, limit;
};

struct report {
    bool ready;
    uint64_t examples, interval;
    bool has_candidate;
    uint64_t candidate;
    uint64_t first_rules_pass, first_ready; /* 0 for never */
    struct check checks[CHECK_COUNT];
    char *details[CHECK_COUNT];

    struct reported_rate rates[2]; /* false, missed */
    struct interval_rates live[2];
    bool has_approved;
    uint64_t approved, approved_at;
    struct reported_rate approved_rates[2];
    VEC(struct breach) breaches;
    struct regret_figure regret; /* of no examples until it has been measured */

    uint64_t fields, body; /* n and s of equation 8 */
    double false_predictors_log2, half_way;
    bool grows_like_a_false_predictor;

    struct vc_bound bound;
    double entities_needed;
};

/* The error and the confidence that the report's bound is worked out for. */
#define REPORT_EPSILON 0.1
#define REPORT_DELTA 0.05

struct report learner_report(const struct learner *learner);
void report_free(struct report *report);

#endif
