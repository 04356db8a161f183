/* Candidate thresholds for a numeric field: quantiles of values already seen. */
#ifndef LEARNER_WINDOW_CUTS_H
#define LEARNER_WINDOW_CUTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CUTS_MAX = 63 };

struct cuts {
    size_t count;
    double at[CUTS_MAX + 1]; /* ascending, short in decimal, and padded with infinity */
};

/* Reorders `values`. The quantiles crowd towards both tails, where anomalies tend to lie. */
void cuts_choose(struct cuts *cuts, double *values, size_t count);
/* Fills `at` beyond the count. */
void cuts_pad(struct cuts *cuts);

bool cuts_equal(const struct cuts *left, const struct cuts *right);

/* How many cuts lie below `value`. */
static inline unsigned cuts_rank(const struct cuts *cuts, double value)
{
    unsigned rank = 0;
    for (unsigned step = (CUTS_MAX + 1) / 2; step > 0; step /= 2) {
        rank += step * (cuts->at[rank + step - 1] < value); /* without a branch to mispredict */
    }
    return rank;
}

/* A short decimal from `low` up to, but not including, `high`. */
double cut_between(double low, double high);

#endif
