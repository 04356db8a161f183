#include "learner/model/curve.h"

#include <math.h>
#include <string.h>

/* Under drift the steps' links fade for ever, and denormal numbers are slow. */
static const double FAINTEST_LINK = 1e-30;

/* A Kalman update. */
static void absorb(double covariance[][SCALE_MAX_STEPS], size_t steps, size_t at, struct step step,
                   double *means)
{
    double links[SCALE_MAX_STEPS];
    for (size_t i = 0; i < SCALE_MAX_STEPS; i++) {
        links[i] = fabs(covariance[at][i]) > FAINTEST_LINK ? covariance[at][i] : 0;
    }
    for (size_t i = 0; i < steps; i++) {
        double share = links[i] * step.curvature;
        means[i] += links[i] * step.gradient;
        for (size_t j = 0; j < SCALE_MAX_STEPS; j++) {
            covariance[i][j] -= share * links[j];
        }
    }
}

void curve_absorb(struct curve *curve, size_t at, struct step step, double *shifts)
{
    absorb(curve->covariance, curve->scale.steps, at, step, shifts);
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
        double damping = 1 + tally.curvature * belief->covariance[i][i];
        struct step step = {(tally.gradient - tally.curvature * belief->means[i]) / damping,
                            tally.curvature / damping};
        absorb(belief->covariance, steps, i, step, belief->means);
    }
}

void curve_archive(struct archive *archive, struct curve *curve)
{
    scale_archive(archive, &curve->scale);
    archive_require(archive, curve->scale.steps > 0);
    archive_double(archive, &curve->prior.roughness);
    for (size_t i = 0; i < curve->scale.steps; i++) {
        for (size_t term = 0; term < CURVE_TERMS; term++) {
            archive_double(archive, &curve->prior.terms[term][i]);
        }
        for (size_t j = 0; j < curve->scale.steps; j++) {
            archive_double(archive, &curve->covariance[i][j]);
        }
    }
}
