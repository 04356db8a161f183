#include "learner/window/cuts.h"

#include <math.h>

#include "base/number.h"
#include "base/sort.h"

double cut_between(double low, double high)
{
    double cut = number_between(low, high);
    return low == floor(low) && high == floor(high)
               ? floor(cut)
               : cut; /* "above 0" reads better than "above 0.5" */
}

/* Cuts between values[at - 1] and values[at], which differ. */
static void add_cut(struct cuts *cuts, const double *values, size_t at)
{
    double cut = cut_between(values[at - 1], values[at]);
    if (cuts->count < CUTS_MAX && (cuts->count == 0 || cut > cuts->at[cuts->count - 1])) {
        cuts->at[cuts->count++] = cut;
    }
}

/* The share of values below cut number `cut` of `total`: a blend of even and arcsine spacing. */
static double quantile_level(size_t cut, size_t total)
{
    double even = (double)cut / (double)(total + 1);
    return 0.2 * even + 0.8 * (1 - cos(M_PI * even)) / 2;
}

/* Places a cut wherever a run of equal values ends past the next level. A run that swallows several
 * levels is also cut off from below. */
static void place(struct cuts *cuts, const double *values, size_t count, size_t levels)
{
    cuts->count = 0;
    size_t level = 1;
    size_t run_start = 0;
    double next = quantile_level(level, levels) * (double)count;
    for (size_t at = 1; at <= count; at++) {
        if (at < count && values[at] == values[at - 1]) {
            continue;
        }
        size_t passed = 0;
        for (; level <= levels && next <= (double)at; passed++) {
            next = quantile_level(++level, levels) * (double)count;
        }
        if (passed > 1 && run_start > 0) {
            add_cut(cuts, values, run_start);
        }
        if (passed > 0 && at < count) {
            add_cut(cuts, values, at);
        }
        run_start = at;
    }
}

void cuts_choose(struct cuts *cuts, double *values, size_t count)
{
    sort_doubles(values, count);
    size_t gaps = 0;
    for (size_t at = 1; at < count; at++) {
        gaps += values[at] != values[at - 1];
    }
    if (gaps > CUTS_MAX) {
        place(cuts, values, count, CUTS_MAX);
    } else {
        cuts->count = 0;
        for (size_t at = 1; at < count; at++) {
            if (values[at] != values[at - 1]) {
                add_cut(cuts, values, at);
            }
        }
    }
    cuts_pad(cuts);
}

void cuts_pad(struct cuts *cuts)
{
    for (size_t i = cuts->count; i <= CUTS_MAX; i++) {
        cuts->at[i] = INFINITY;
    }
}

bool cuts_equal(const struct cuts *left, const struct cuts *right)
{
    bool equal = left->count == right->count;
    for (size_t i = 0; equal && i < left->count; i++) {
        equal = left->at[i] == right->at[i];
    }
    return equal;
}
