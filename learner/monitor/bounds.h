/* The closed forms of the two papers, worked in logarithms. */
#ifndef LEARNER_MONITOR_BOUNDS_H
#define LEARNER_MONITOR_BOUNDS_H

#include <stdbool.h>
#include <stdint.h>

/* Kuželka, Wang and Schockaert: n entities, fragments of k, and VC dimension d. */
struct vc_bound {
    uint64_t n, k;
    double d, epsilon;
    double expected_error;    /* Theorem 1 */
    double tail, tail_simple; /* Theorem 2 and its simpler form, held at 1 */
    bool vacuous;             /* Theorem 2 says nothing */
};

struct vc_bound vc_bound(uint64_t n, uint64_t k, double d, double epsilon);
/* The fewest entities for which Theorem 2's tail is at most `delta`. Infinite if over 2^53. */
double vc_entities_needed(uint64_t k, double d, double epsilon, double delta);

/* An upper bound on the VC dimension of thresholded sums of tables with this many splits in all,
 * each on one of `columns` and with at most `cells` outcomes. */
double vc_dimension(double splits, double columns, double cells);

/* Jändel, Svenson and Wadströmer, equation 8: log2 of the expected number of false predictors with
 * s of n fields after m examples. */
double false_predictors_log2(double n, double s, double m);
/* Equation 9: the examples after which they are all gone with probability one half. */
double false_predictor_half_way(double n);

#endif
