/* Everything that the learner remembers. Private to learner/; others use learner/learner.h. */
#ifndef LEARNER_STATE_H
#define LEARNER_STATE_H

#include "base/random.h"
#include "features/modes.h"
#include "learner/expert/domain.h"
#include "learner/fit/evidence.h"
#include "learner/guard/guard.h"
#include "learner/guard/probe.h"
#include "learner/guard/screen.h"
#include "learner/learner.h"
#include "learner/model/model.h"
#include "learner/model/structure.h"
#include "learner/monitor/monitor.h"
#include "learner/paper/consistent.h"
#include "learner/publish/alarm.h"
#include "learner/publish/publish.h"
#include "learner/search/layout.h"
#include "learner/search/trial.h"

/* Examples `start` up to `end`. */
struct stretch {
    uint64_t start, end;
};

/* Holds nothing between calls. */
struct scratch {
    struct histogram histogram;
    struct layout layout;
    sample all;
    bool all_is_informative; /* within one round's refinements */
    sample within;
};

struct learner {
    struct learner_settings settings;
    struct random random;
    uint64_t examples; /* whose label stands */
    uint64_t anomalies;

    char *texts[TEXT_KINDS];
    struct start start;
    modes modes;
    domain domain;
    struct knowledge *knowledge;
    struct past past;
    struct features features;
    probes probes;
    uint64_t unread; /* examples whose world was over a limit, or unsound */

    struct window window;
    struct model model;
    struct alarm alarm;
    double mean_loss; /* nats per example, lately */

    struct stretch round;
    struct stretch span; /* of the bets on single fields; a whole number of rounds */
    struct guard guard;
    VEC(struct trial) trials;
    double search_credit; /* work that the search may still do */
    double richness;      /* how often rows were clearly worth dividing, less the first guess */
    uint64_t refined_at;
    uint64_t refit_at; /* when the next is due */
    double look_ahead_credit;
    uint64_t look_ahead_turn;
    double simplify_credit;
    uint64_t simplify_turn;
    struct consistent consistent;

    struct structure structure;
    uint64_t model_number;
    uint64_t model_frozen_at;

    struct monitor monitor;

    struct scratch scratch;
};

static inline struct publisher learner_publisher(const struct learner *learner)
{
    return (struct publisher){&learner->model, &learner->window, &learner->start,
                              learner->settings.tables};
}

/* Features bring variables of their own, and a clause has room for only so many. */
static inline uint64_t learner_body_limit(const struct learner *learner)
{
    uint64_t most = learner->features.list.count > 0 ? (BLP_MAX_VARIABLES - BLP_MAX_ARITY - 10) /
                                                           (learner->settings.max_links + 1)
                                                     : BLP_MAX_COLUMNS;
    return learner->settings.max_body < most ? learner->settings.max_body : most;
}

/* The window's informative sample, which is drawn when a round first needs it. */
static inline const sample *learner_informative(struct learner *learner)
{
    if (!learner->scratch.all_is_informative) {
        sample_informative(&learner->scratch.all, &learner->window, learner->settings.miss_cost);
        learner->scratch.all_is_informative = true;
    }
    return &learner->scratch.all;
}

/* Whether the starting program leaves the column to the learner. */
static inline bool learner_may_use(const struct learner *learner, const char *column_name)
{
    return feature_name_parse(column_name).definition != NULL
               ? features_has(&learner->features, column_name)
               : start_allows_field(&learner->start, column_name);
}

#endif
