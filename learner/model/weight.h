/* A log-odds weight with its uncertainty, and the rate at which such weights drift.
 *
 * Weights are independent Gaussians whose sum is the score's log-odds. Each example is absorbed by
 * a Laplace step on that sum, shared out in proportion to the variances. */
#ifndef LEARNER_MODEL_WEIGHT_H
#define LEARNER_MODEL_WEIGHT_H

#include "base/archive.h"

/* Far beyond what learning reaches, so a checkpoint that exceeds it is damaged. */
#define WILDEST_WEIGHT 1e9

struct weight {
    double mean;
    double variance;
    /* Derivatives of the two by the logarithm of the drift rate. */
    double mean_trace;
    double variance_trace;
};

/* Variance added to a weight for each example that meets it. The rate climbs the gradient of the
 * likelihood, so it rises when errors keep pointing the way that the weights last moved. */
struct drift {
    double rate;
    double signal_power; /* running mean square of that gradient */
};

/* The first two derivatives of some rows' log-likelihood by a weight that they share. */
struct tally {
    double gradient;
    double curvature;
};

static inline void tally_add(struct tally *sum, struct tally more)
{
    sum->gradient += more.gradient;
    sum->curvature += more.curvature;
}

/* Removes what one weight for all the rows of `total` would explain. */
static inline struct tally tally_centred(struct tally tally, struct tally total)
{
    tally.gradient -= tally.curvature * total.gradient / (total.curvature + 1e-9);
    return tally;
}

/* One example's effect on every weight that it meets, per unit of variance. */
struct step {
    double gradient;
    double curvature;
};

/* For weights whose means sum to `log_odds` and whose variances sum to `variance`. */
struct step step_towards(double log_odds, double variance, bool anomaly);
/* Roughly takes back an earlier step, leaving variances as they are. */
struct step step_away(double log_odds, double variance, bool anomaly);

/* One step of a mean-reverting walk whose long-run variance is `ceiling`. Without the pull towards
 * zero, weights that cancel each other could wander apart for ever. */
static inline void weight_spread(struct weight *weight, double drift_rate, double ceiling)
{
    double pull = drift_rate / ceiling;
    weight->mean_trace -= (weight->mean + weight->mean_trace) * pull / 2;
    weight->mean -= weight->mean * pull / 2;
    weight->variance += drift_rate - weight->variance * pull;
    weight->variance_trace += drift_rate - weight->variance_trace * pull;
}

static inline void weight_update(struct weight *weight, struct step step)
{
    double kept = 1 - weight->variance * step.curvature;
    weight->mean += weight->variance * step.gradient;
    weight->mean_trace = kept * (weight->mean_trace + weight->variance_trace * step.gradient);
    weight->variance *= kept;
    weight->variance_trace *= kept * kept;
}

struct drift drift_initial(void);
/* The fastest rate that is of use when labels come so many examples after their scores. */
double drift_ceiling(uint64_t label_delay);
/* `signal` is the example's error times the sum of the mean traces that share this rate. */
void drift_adapt(struct drift *drift, double signal, double ceiling);

void weight_archive(struct archive *archive, struct weight *weight);
void drift_archive(struct archive *archive, struct drift *drift);

#endif
