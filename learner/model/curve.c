#include "learner/model/curve.h"

#include <math.h>
#include <string.h>

/* Under drift the steps' links fade for ever, and denormal numbers are slow. */
static const double FAINTEST_LINK = 1e-30;

/* Narrowing takes steps^2, so it waits until it would change a variance by this share. */
static const double LEAST_NARROWING = 0.01;

/* The covariance's part of a Kalman update. */
static void narrow(double covariance[][SCALE_MAX_STEPS], size_t steps, size_t at, double curvature)
{
    double links[SCALE_MAX_STEPS];
    for (size_t i = 0; i < SCALE_MAX_STEPS; i++) {
        links[i] = fabs(covariance[at][i]) > FAINTEST_LINK ? covariance[at][i] : 0;
    }
    double weight = curvature / (1 + curvature * links[at]);
    for (size_t i = 0; i < steps; i++) {
        double share = links[i] * weight;
        for (size_t j = 0; j < SCALE_MAX_STEPS; j++) {
            covariance[i][j] -= share * links[j];
        }
    }
}

bool curve_absorb(struct curve *curve, size_t at, double curvature)
{
    curve->owed[at] += curvature;
    if (curve->owed[at] * curve->covariance[at][at] < LEAST_NARROWING) {
        return false;
    }
    narrow(curve->covariance, curve->scale.steps, at, curve->owed[at]);
    curve->owed[at] = 0;
    return true;
}

void curve_solve(const struct curve *curve, const struct tally *tallies,
                 struct curve_belief *belief)
{
    size_t steps = curve->scale.steps;
    memset(belief, 0, sizeof *belief);
    for (size_t i = 0; i < steps; i++) {
        belief->covariance[i][i] = curve->prior.roughness;
        for (size_t term = 0; term < CURVE_TERMS; term++) {
            const double *values = curve->prior.terms[term];
            for (size_t j = 0; j < SCALE_MAX_STEPS; j++) {
                belief->covariance[i][j] += values[i] * values[j];
            }
        }
    }
    for (size_t i = 0; i < steps; i++) {
        struct tally tally = tallies[i];
        double gradient = (tally.gradient - tally.curvature * belief->means[i]) /
                          (1 + tally.curvature * belief->covariance[i][i]);
        for (size_t j = 0; j < SCALE_MAX_STEPS; j++) {
            belief->means[j] += belief->covariance[i][j] * gradient;
        }
        narrow(belief->covariance, steps, i, tally.curvature);
    }
}

void curve_archive(struct archive *archive, struct curve *curve)
{
    scale_archive(archive, &curve->scale);
    archive_require(archive, curve->scale.steps > 0);
    archive_within(archive, &curve->prior.roughness, 0, WILDEST_WEIGHT);
    for (size_t i = 0; i < curve->scale.steps; i++) {
        archive_within(archive, &curve->owed[i], 0, 1e30);
        for (size_t term = 0; term < CURVE_TERMS; term++) {
            archive_within(archive, &curve->prior.terms[term][i], -WILDEST_WEIGHT, WILDEST_WEIGHT);
        }
        for (size_t j = 0; j < curve->scale.steps; j++) {
            archive_within(archive, &curve->covariance[i][j], -WILDEST_WEIGHT, WILDEST_WEIGHT);
        }
    }
}
