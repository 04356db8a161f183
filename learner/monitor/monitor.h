/* What the report rests on: recent structures, and how the candidate, the approved model and the
 * live tables do on examples before they are learned. Zero-initialise. */
#ifndef LEARNER_MONITOR_MONITOR_H
#define LEARNER_MONITOR_MONITOR_H

#include "learner/monitor/intervals.h"
#include "learner/monitor/regret.h"
#include "learner/monitor/scorecard.h"
#include "learner/monitor/trend.h"
#include "learner/monitor/watch.h"

enum { MONITOR_STRUCTURES = 6 };

struct monitored_structure {
    uint64_t born, size, hop;
};

/* The candidate beside the approved model, since the later of the two began. Weighted. */
struct comparison {
    double examples;
    double only_candidate, only_approved; /* alarms that the other did not raise */
};

struct monitor {
    VEC(struct monitored_structure) structures; /* the latest few, oldest first */
    struct watch candidate;
    struct scorecard scorecard;
    struct trend trend;

    struct watch approved;
    double approved_at_s;
    struct comparison comparison;

    bool selective;     /* alarms get labels, and the others that are due one do not */
    double audit_share; /* behind the latest label */
    struct intervals intervals;
    struct regret regret;
    uint64_t first_rules_pass, first_ready; /* 0 until then */
};

/* For the window's newest row, before the structure can change. The situation has been stamped. */
void monitor_observe(struct learner *learner, const struct situation *situation,
                     struct window_row *row);
/* After the row's label has been changed from `was`. */
void monitor_correct(struct monitor *monitor, const struct window_row *row, enum label was);
/* When a model has been numbered. `renewed` says that the candidate no longer stands for the
 * program. */
void monitor_new_model(struct learner *learner, bool new_structure, bool renewed);
/* After each example. Returns whether a maintenance interval has ended. */
bool monitor_finish_example(struct learner *learner);
/* Whether the candidate was frozen at its structure's birth, before its tables had settled. */
bool monitor_candidate_is_newborn(const struct monitor *monitor);

/* Whether the watch's rates say nothing, because of how its labels were chosen. */
static inline bool monitor_distrusts(const struct monitor *monitor, const struct watch *watch)
{
    return monitor->selective && watch_has_inspections(watch);
}

/* The rate, or one of no trials if the watch is distrusted. */
static inline struct rate monitor_rate(const struct monitor *monitor, const struct watch *watch,
                                       size_t kind)
{
    return monitor_distrusts(monitor, watch) ? (struct rate){0} : watch->rates[kind];
}

void monitor_free(struct monitor *monitor);
void monitor_archive(struct archive *archive, struct monitor *monitor, const struct window *window);

#endif
