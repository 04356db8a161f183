/* Rows of the window, with what the program gets wrong on each. */
#ifndef LEARNER_WINDOW_SAMPLE_H
#define LEARNER_WINDOW_SAMPLE_H

#include "learner/window/split.h"

/* The first two derivatives of log-likelihood by log-odds: y - p and p (1 - p). */
struct sample_row {
    uint32_t slot;
    float gradient;
    float curvature;
};

/* Zero-initialise, and free `items`. */
typedef VEC(struct sample_row) sample;

/* Examples `from` up to `to`, with their labels as first given. */
void sample_span(sample *rows, const struct window *window, uint64_t from, uint64_t to);
/* One row with its corrected label, under a loss that counts an anomaly `cost` times. */
struct sample_row sample_weighted(const struct window *window, uint32_t slot, float cost);
/* The whole window with corrected labels, thinning out the rows that the program already fits.
 * The loss counts an anomaly `miss_cost` times as much as a normal example. */
void sample_informative(sample *rows, const struct window *window, double miss_cost);
/* The rows of `all` that meet the context. */
void sample_within(sample *rows, const sample *all, const struct window *window,
                   const struct context *context);

/* Replaces the program's scores by the sample's own rate, which it returns as log-odds. */
double sample_rebase(sample *rows);

#endif
