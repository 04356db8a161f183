/* How surprising a value is, in nats, by the share of a sample that is as far out or as rare.
 * Summed over fields, this is the score of Li and others, "ECOD: Unsupervised Outlier Detection
 * Using Empirical Cumulative Distribution Functions". */
#ifndef NOVELTY_TAILS_H
#define NOVELTY_TAILS_H

#include <stddef.h>

#include "base/memory.h"
#include <stdbool.h>
#include <stdint.h>

enum { TAIL_KNOTS = 16 };

/* The upper half of a sample, at quantiles that close in on its end. */
struct tail {
    double knots[TAIL_KNOTS];
    float at[TAIL_KNOTS],
        past[TAIL_KNOTS]; /* the surprise at a knot and just beyond: ties part them */
};

struct tails {
    struct tail high, low; /* the latter is of the values negated */
};

/* From at least one value, in rising order. */
void tails_fit(struct tails *tails, const double *sorted, size_t count);
double tails_surprise(const struct tails *tails, double value);

/* It leaves out 4% on each side. */
struct usual_range {
    double low, high;
};

struct usual_range tails_usual(const struct tails *tails);

static inline double tails_median(const struct tails *tails)
{
    return tails->high.knots[0];
}

static inline bool tails_span(const struct tails *tails, double value)
{
    return value <= tails->high.knots[TAIL_KNOTS - 1] && -value <= tails->low.knots[TAIL_KNOTS - 1];
}

struct code_count {
    uint32_t code;
    float share, surprise;
};

/* Zero-initialise, and free the `items`. */
struct code_counts {
    VEC(struct code_count) seen; /* by code */
    double unseen;               /* the surprise at any other */
};

void codes_fit(struct code_counts *counts, const double *sorted, size_t count);
/* NULL if the sample did not have it. */
const struct code_count *codes_find(const struct code_counts *counts, double code);

#endif
