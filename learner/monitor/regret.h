/* Regret, equations 5 and 6: how much more log loss the learner has had than the best of its own
 * stored models would have had on the same examples.
 *
 * It is measured on a uniform sample of the whole history. Each time the history has grown by an
 * eighth, the newest model meets the best so far on that sample. Zero-initialise. */
#ifndef LEARNER_MONITOR_REGRET_H
#define LEARNER_MONITOR_REGRET_H

#include "base/random.h"
#include "learner/publish/frozen.h"

struct remembered {
    char *id;
    struct buffer body, features; /* the situation and the rest of its observation */
    bool anomaly;
    double loss; /* that the learner had on it */
};

struct regret_figure {
    uint64_t examples, model; /* when it was measured, and the best model then */
    double per_example, standard_error;
};

struct regret {
    VEC(struct remembered) sample;
    struct random random;
    struct frozen *best;
    struct regret_figure figure;
};

void regret_observe(struct regret *regret, const struct observation *observation, double p,
                    uint64_t now);
bool regret_is_due(const struct regret *regret, uint64_t now);

/* Takes over the challenger. */
void regret_challenge(struct regret *regret, struct frozen *challenger, const struct world *world,
                      struct blp_limits limits, uint64_t now);
/* Drops the examples that have the name. It fails as frozen_forget does. */
bool regret_forget(struct regret *regret, const struct erasure *erasure, struct error *error);
void regret_free(struct regret *regret);
void regret_archive(struct archive *archive, struct regret *regret);

#endif
