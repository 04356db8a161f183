/* What the stability checks watch: recent structures, the candidate's errors on examples that it
 * has not learned from, and the live scores' errors in each maintenance interval. Zero-initialise.
 */
#ifndef LEARNER_MONITOR_MONITOR_H
#define LEARNER_MONITOR_MONITOR_H

#include "learner/monitor/approved.h"
#include "learner/monitor/rate.h"
#include "learner/monitor/regret.h"

enum { MONITOR_STRUCTURES = 6, MONITOR_BREACHES = 1000 };

struct monitored_structure {
    uint64_t born, size, hop;
};

/* Intervals in a row in which the live scores broke equation 1 or 2. */
struct breach {
    uint64_t from, to; /* examples learned */
    bool missed;
    double worst_rate, limit;
};

/* Of the live scores: index 0 for false alarms, 1 for missed ones. */
struct interval_rates {
    uint64_t trials, errors;            /* in this interval */
    double last;                        /* the rate in the latest interval that had one */
    uint64_t measured, rises, breached; /* intervals; a rise breaks equation 3 or 4 */
};

struct monitor {
    VEC(struct monitored_structure) structures; /* the latest few, oldest first */
    struct frozen candidate;
    struct rate rates[2];      /* the candidate's false alarms, and missed ones */
    struct approved *approved; /* NULL for none */
    struct rate approved_rates[2];
    uint64_t interval_start;
    struct interval_rates live[2];
    VEC(struct breach) breaches; /* the latest */
    struct regret regret;
    uint64_t first_rules_pass, first_ready; /* 0 until then */
};

/* Before the example is learned from. It has been stamped, and `p` is its live score. */
void monitor_observe(struct learner *learner, const struct situation *situation, double p);
/* When a model has been numbered. `renewed` says that the candidate no longer stands for the
 * program.
 */
void monitor_new_model(struct learner *learner, bool new_structure, bool renewed);
/* After each example. Returns whether a maintenance interval has ended. */
bool monitor_finish_example(struct learner *learner);

/* Whether the candidate was frozen at its structure's birth, before its tables had settled. */
bool monitor_candidate_is_newborn(const struct monitor *monitor);

void monitor_free(struct monitor *monitor);
void monitor_archive(struct archive *archive, struct monitor *monitor);

#endif
