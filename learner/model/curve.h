/* What makes a table over a scale smooth: its steps' weights are jointly Gaussian. Under the prior
 * they are a cubic in the normal score, plus a little roughness, so an example at one step teaches
 * the others. */
#ifndef LEARNER_MODEL_CURVE_H
#define LEARNER_MODEL_CURVE_H

#include "learner/model/weight.h"
#include "learner/window/scale.h"

enum { CURVE_TERMS = 3 };

struct curve_prior {
    double terms[CURVE_TERMS][SCALE_MAX_STEPS]; /* at each step, times a standard normal weight */
    double roughness;                           /* the variance that each step has alone */
};

struct curve_belief {
    double means[SCALE_MAX_STEPS];
    double covariance[SCALE_MAX_STEPS][SCALE_MAX_STEPS];
};

/* The means are in its fork's cells. */
struct curve {
    struct scale scale;
    struct curve_prior prior;
    double covariance[SCALE_MAX_STEPS][SCALE_MAX_STEPS];
    double owed[SCALE_MAX_STEPS]; /* curvature that the covariance has yet to take in */
};

/* The posterior, given each step's tally at a weight of 0. O(steps^3). */
void curve_solve(const struct curve *curve, const struct tally *tallies,
                 struct curve_belief *belief);

/* Counts an example's curvature at one step. Returns whether the covariance has changed. */
bool curve_absorb(struct curve *curve, size_t at, double curvature);

void curve_archive(struct archive *archive, struct curve *curve);

#endif
