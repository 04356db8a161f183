/* Whether the model can run unattended until the next maintenance, and why. A report owns or holds
 * all that it points to, so it may outlive the learner and pass to another thread. */
#ifndef LEARNER_MONITOR_REPORT_H
#define LEARNER_MONITOR_REPORT_H

#include "learner/monitor/bounds.h"
#include "learner/monitor/checks.h"
#include "learner/monitor/fields.h"
#include "learner/monitor/monitor.h"

/* Why a column of a learned clause may be there. */
enum warrant { WARRANT_NONE, WARRANT_BET, WARRANT_EXPERT };

struct reported_column {
    enum warrant warrant;
    uint64_t cleared_at; /* examples, when it won the bet */
};

struct reported_model {
    struct frozen *model; /* NULL for none */
    uint64_t began;       /* examples, when it was frozen or approved */
    struct rate rates[2]; /* false, missed */
};

struct report {
    bool ready;
    uint64_t examples, anomalies;
    struct learner_settings settings;
    uint64_t first_rules_pass, first_ready; /* 0 for never */
    struct check checks[CHECK_COUNT];
    char *details[CHECK_COUNT];

    struct reported_model candidate;
    size_t learned_clauses;              /* the last of its program */
    VEC(struct reported_column) columns; /* of those, one clause after another */
    VEC(struct row_record) rows;         /* likewise */
    struct calibration_bin calibration[CALIBRATION_BINS];
    struct alarm_load load;
    VEC(struct trend_point) trend;

    struct reported_model approved;
    double approved_at_s;
    struct comparison comparison;

    bool selective;
    struct interval_rates live[2];
    VEC(struct breach) breaches;
    fault_list faults;
    unproven_list unproven;
    bool only_follows_labels;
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

struct report monitor_report(const struct monitor *monitor);
void report_free(struct report *report);

#endif
