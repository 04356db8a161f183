#include "learner/monitor/bounds.h"

#include <math.h>

#include "base/number.h"

/* Below d samples, Sauer's (2em / d)^d does not hold, and every labelling is possible. */
static double log_growth(double m, double d)
{
    return 2 * m >= d ? d * log(2 * M_E * m / d) : 2 * m * M_LN2;
}

static double tail(double m, double d, double epsilon, bool simple)
{
    double exponent = m * epsilon * epsilon / 8;
    double main = exp(log(8 * M_PI * m) / 2 + log_growth(m, d) - exponent);
    return fmin(1, simple ? exp(-exponent) + main : exp(-2 * exponent) + epsilon * main);
}

struct vc_bound vc_bound(uint64_t n, uint64_t k, double d, double epsilon)
{
    uint64_t samples = n / k;
    double m = (double)samples;
    struct vc_bound bound = {n, k, d, epsilon, 1, 1, 1, true};
    if (samples > 0) {
        bound.expected_error = 2 * sqrt(2 * log_growth(m, d) / m);
        bound.tail = tail(m, d, epsilon, false);
        bound.tail_simple = tail(m, d, epsilon, true);
        bound.vacuous = bound.tail >= 1;
    }
    return bound;
}

double vc_entities_needed(uint64_t k, double d, double epsilon, double delta)
{
    /* The tail is 1 until the exponent takes over, and falls from there. */
    uint64_t low = 0;
    uint64_t high = UINT64_C(1) << 53;
    if (tail((double)high, d, epsilon, false) > delta) {
        return INFINITY;
    }
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(tail((double)middle, d, epsilon, false) <= delta ? &high : &low) = middle;
    }
    return (double)high * (double)k;
}

double vc_dimension(double splits, double columns, double cells)
{
    /* On m points a split has at most columns (m + 2) forms and `weights` places, and the weights
     * then give at most (e m / weights)^weights labellings. Shattering needs 2^m. The logarithm of
     * the count is concave in m, so iterating from above falls to the last m that could have it. */
    double weights = splits * cells + 1;
    double m = 0x1p60;
    for (int step = 0; step < 30; step++) {
        m = splits * log2(columns * (m + 2) * weights) + weights * log2(M_E * m / weights);
    }
    return ceil(m);
}

double false_predictors_log2(double n, double s, double m)
{
    double choices =
        number_log_gamma(n + 1) - number_log_gamma(s + 1) - number_log_gamma(n - s + 1);
    return choices / M_LN2 + exp2(s) - m;
}

double false_predictor_half_way(double n)
{
    return exp2((n + 1) / 2);
}
