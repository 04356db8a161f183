/* Sums of gradient and curvature over a sample, by the outcome of a split. */
#ifndef LEARNER_FIT_HISTOGRAM_H
#define LEARNER_FIT_HISTOGRAM_H

#include "learner/model/weight.h"
#include "learner/window/sample.h"

/* Scratch space. Zero-initialise, and free with histogram_free. */
struct histogram {
    VEC(struct tally) tallies; /* by outcome; zero but for those met */
    VEC(uint32_t) met;
};

void histogram_free(struct histogram *histogram);

/* Fills a clear histogram with tallies less their share of the total, which it returns. */
struct tally histogram_count(struct histogram *histogram, const struct window *window,
                             struct split split, const sample *rows);
void histogram_clear(struct histogram *histogram);

/* A numeric column's plain tallies, for each of its bins. */
void histogram_count_bins(const struct column *column, const sample *rows, struct tally *bins);

#endif
