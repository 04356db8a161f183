/* How well one test would explain what the program gets wrong on a sample, from histograms of
 * gradient and curvature. */
#ifndef LEARNER_SEARCH_EVIDENCE_H
#define LEARNER_SEARCH_EVIDENCE_H

#include "learner/model/fork.h"

struct tally {
    double gradient;
    double curvature;
};

struct finding {
    struct test test;
    double prior_variance;
    double fit;      /* nats gained on the sample itself */
    double evidence; /* log Bayes factor against no test */
    size_t cells;
};

/* Scratch space. Zero-initialise, and free with histogram_free. */
struct histogram {
    VEC(struct tally) tallies; /* by outcome; all zero between calls */
    VEC(uint32_t) met;
};

void histogram_free(struct histogram *histogram);

/* The column's best test, by `fit` or by `evidence`. Both are -infinity if nothing divides the
 * sample. */
struct finding evidence_search(struct histogram *histogram, const struct window *window,
                               uint32_t column, const sample *rows, bool by_fit);

/* A fork for the test, fitted to the sample. The caller frees it. Refreshes the finding. */
struct fork *evidence_fit(struct histogram *histogram, struct window *window,
                          struct finding *finding, const sample *rows);

#endif
