/* What is usual for one aspect, from its values in a sample of the traffic. */
#ifndef NOVELTY_MARGINAL_H
#define NOVELTY_MARGINAL_H

#include "base/archive.h"
#include "novelty/aspect.h"
#include "novelty/tails.h"

enum { SAMPLE_ROWS = 1024, FEWEST_VALUES = 24, MOST_GROUPS = 32, RECENT_VALUES = 3 };

/* What another field says of a number: a line, or a level for each code. */
struct guide {
    uint32_t key; /* the other's, or 0 for none */
    uint32_t group_count;
    double level, slope;
    struct group {
        double code, level, spread;
    } groups[MOST_GROUPS];
    struct tails residuals;
};

struct marginal {
    enum aspect_kind kind;
    uint32_t key;
    char *name;
    uint64_t seen_at; /* in observations */

    /* These follow every value. A new code is a rise, and a change to a known one a fall. */
    double recent[RECENT_VALUES];
    uint32_t rises, falls;
    uint32_t checked; /* values since the first fit, up to a limit */
    double drift;     /* the share of those that were outside all that was known */

    /* These are as of the last fit. */
    bool is_fitted, is_smooth;
    double mean_surprise;
    struct tails tails, step_tails;
    struct code_counts codes;
    struct guide guide;

    /* By row of the sample, and NaN for none. A step is a number less its recent level. */
    double values[SAMPLE_ROWS], steps[SAMPLE_ROWS];
};

struct marginal *marginal_new(const struct aspect *aspect);
struct marginal *marginal_copy(const struct marginal *marginal);
void marginal_free(struct marginal *marginal);

/* These need a fit. */
double marginal_surprise(const struct marginal *marginal, double value);
/* From 1 down to 0 for an id, a clock or a counter, which are new all the time. */
double marginal_weight(const struct marginal *marginal);

/* The median of the latest values, which one spike does not move. NaN until there are enough. */
double marginal_level(const struct marginal *marginal);

void marginal_follow(struct marginal *marginal, const struct aspect *aspect);
/* All but its guide. */
void marginal_fit(struct marginal *marginal, size_t rows);
/* Copies the values that are not NaN, in rising order, and returns their count. */
size_t sort_known(const double *values, size_t rows, double *sorted);
/* Takes the value out of the sample, and returns whether anything may have come of it. */
bool marginal_forget(struct marginal *marginal, double value);
/* Loading fills a NULL, which is to be freed even on failure. */
void marginal_archive(struct archive *archive, struct marginal **marginal, size_t rows);

#endif
