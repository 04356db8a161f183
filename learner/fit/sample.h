/* Rows of the window with the odds that a program gives them, and what it gets wrong on each. */
#ifndef LEARNER_FIT_SAMPLE_H
#define LEARNER_FIT_SAMPLE_H

#include "learner/window/window.h"

struct point {
    uint32_t slot;
    float weight;
    float label; /* 1 for an anomaly */
    float odds;
    /* The first two derivatives of its weighted log-likelihood by its log-odds. */
    float gradient, curvature;
};

/* Zero-initialise, and free `items`. */
typedef VEC(struct point) sample;

/* Those derivatives, summed over some points. */
struct tally {
    double gradient, curvature;
};

static inline void tally_add(struct tally *sum, struct tally more)
{
    sum->gradient += more.gradient;
    sum->curvature += more.curvature;
}

static inline void point_set_odds(struct point *point, float odds)
{
    float normal = 1 / (1 + odds);
    float anomaly = odds * normal;
    point->odds = odds;
    point->gradient = point->weight * (point->label * normal - (1 - point->label) * anomaly);
    point->curvature = point->weight * anomaly * normal;
}

/* A factor for odds, kept well within a float's range. */
static inline float odds_factor(double shift)
{
    return expf((float)(shift > 20 ? 20 : shift < -20 ? -20 : shift));
}

/* The rows in `order`, less most of those whose labels were no surprise. Their odds are even. */
void sample_draw(sample *points, const struct window *window, const slot_list *order);

/* Multiplies their odds, and finds their derivatives again. */
struct tally points_scale(struct point *points, size_t count, float factor);

double points_loss(const struct point *points, size_t count);

/*
 * Shifts the points' log-odds by what fits them best, and returns that. The prior has the penalty
 * stiffness * sqrt(1 + shift^2): like a normal near 0, and like `stiffness` contrary examples far
 * from it, so that a pure group comes close to certainty.
 */
double points_settle(struct point *points, size_t count, double guess, double stiffness);

/* The shift that a tally suggests, without a pass over its points. */
double tally_shift(struct tally tally, double stiffness);

/* About the nats that it would save. A plain second-order step would overrate a few surprises. */
static inline double tally_gain(struct tally tally, double stiffness)
{
    return tally.gradient * tally.gradient /
           (2 * (tally.curvature + stiffness) + fabs(tally.gradient) / 2);
}

/* A column's tallies by cell. Zero-initialise, and free `items`. */
typedef VEC(struct tally) histogram;

void histogram_fill(histogram *cells, const struct column *column, const struct point *points,
                    size_t count);

#endif
