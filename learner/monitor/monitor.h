/* What the report rests on: recent structures, and how the candidate, the approved model and the
 * live tables do on examples before they are learned. */
#ifndef LEARNER_MONITOR_MONITOR_H
#define LEARNER_MONITOR_MONITOR_H

#include "learner/example/example.h"
#include "learner/expert/domain.h"
#include "learner/guard/guard.h"
#include "learner/monitor/approved.h"
#include "learner/monitor/intervals.h"
#include "learner/monitor/recent.h"
#include "learner/monitor/regret.h"
#include "learner/monitor/scorecard.h"
#include "learner/monitor/trend.h"
#include "learner/monitor/watch.h"
#include "learner/publish/publish.h"

enum { MONITOR_STRUCTURES = 6 };

struct monitored_structure {
    uint64_t born, size, hop;
};

/* Set what it borrows, and zero the rest. */
struct monitor {
    const struct learner_settings *settings;
    const struct publisher *live;
    const struct structure *structure;
    const struct guard *guard;
    const domain *domain;
    const struct world *world;
    struct window *window;

    uint64_t model_number, numbered_at;         /* of the latest model */
    VEC(struct monitored_structure) structures; /* the latest few, oldest first */
    struct watch candidate;
    struct scorecard scorecard;
    struct trend trend;

    struct approved approved;
    VEC(uint64_t) used_until; /* by column: examples, or UINT64_MAX while a clause has it */

    double episode;               /* see learner/monitor/episodes.h */
    uint64_t episode_measured_at; /* examples */

    /* Made on demand, and not saved. */
    struct profile *live_profile;
    uint64_t profiled_model, profiled_at;
    struct recent *recent;

    bool selective;     /* alarms get labels, and the others that are due one do not */
    double audit_share; /* behind the latest label */
    struct intervals intervals;
    struct regret regret;
    uint64_t first_rules_pass, first_ready; /* 0 until then */
    struct arena scratch;
};

/* For the window's newest row, while the columns still have its readings. `p` is the live program's
 * score. */
void monitor_observe(struct monitor *monitor, const struct example *example, struct window_row *row,
                     double p);
/* After the row's label has been changed from `was`. */
void monitor_correct(struct monitor *monitor, const struct window_row *row, enum label was);
/* Numbers a new model if one is due, and says so. `renewed` says that the candidate no longer
 * stands for the program. */
bool monitor_follow(struct monitor *monitor, bool new_structure, bool renewed);
/* After each example. Returns whether a maintenance interval has ended. */
bool monitor_finish_example(struct monitor *monitor);

/* Takes over the model, which is NULL to take the approval away. */
void monitor_approve(struct monitor *monitor, struct frozen *model, struct approval_date date);

/* That of the live program, which is `live`. The caller releases it. */
struct profile *monitor_live_profile(struct monitor *monitor, const struct frozen *live);

/* For the candidate, the approved model and `live`. The caller releases it. */
struct recent *monitor_recent(struct monitor *monitor, const struct frozen *live);

/* It fails as frozen_forget does. */
bool monitor_forget(struct monitor *monitor, const struct erasure *erasure, struct error *error);

/* Whether the latest label of a scored situation came under an audit of a minority. */
static inline bool monitor_is_audited(const struct monitor *monitor)
{
    return monitor->audit_share > 0 && monitor->audit_share < 0.5;
}

/* Whether the live program's only clause is the one on the latest labels. */
static inline bool monitor_only_follows_labels(const struct monitor *monitor)
{
    const struct model *model = monitor->live->model;
    return publish_clause_count(monitor->live) == 1 && model->clauses.count == 1 &&
           clause_is_latest(model->clauses.items, monitor->window);
}

/* Whether the watch's rates say nothing, because of how its labels were chosen. */
static inline bool monitor_distrusts(const struct monitor *monitor, const struct watch *watch)
{
    return monitor->selective && watch_has_inspections(watch);
}

/* The rate, or one of no trials if the watch is distrusted. */
static inline struct rate monitor_rate(const struct monitor *monitor, const struct watch *watch,
                                       size_t kind)
{
    return monitor_distrusts(monitor, watch) ? (struct rate){0}
                                             : errors_rate(&watch->counts[kind], monitor->episode);
}

void monitor_free(struct monitor *monitor);
/* The regret has a function of its own. */
void monitor_archive_stability(struct archive *archive, struct monitor *monitor);
void monitor_archive_candidate(struct archive *archive, struct monitor *monitor);
void monitor_archive_approval(struct archive *archive, struct monitor *monitor);

#endif
