#include "learner/monitor/rate.h"

#include <math.h>

#include "base/number.h"

/* Of delta. The verdict rests on the upper bound. */
static const double UPPER_SHARE = 0.7;
static const double LOWER_SHARE = 0.3;
static const double JUMP_SHARE = 0.1;

static const double BOLDEST = 0.9;
static const double NEXT_STAKE = 0.6;
enum { STAKES = 24 };

/* Beyond so many future trials, their own luck hardly matters. */
static const double MOST_FORESEEN = 500;

static double log_beta(double a, double b)
{
    return number_log_gamma(a) + number_log_gamma(b) - number_log_gamma(a + b);
}

static struct rate scaled(struct rate rate, double factor)
{
    rate.trials *= factor;
    rate.errors *= factor;
    rate.light_trials *= factor;
    rate.light_errors *= factor;
    return rate;
}

static struct rate as_independent(const struct rate *rate)
{
    return scaled(*rate, 1 / fmax(1, rate->spread));
}

static void count(double *trials, double *errors, bool error, double weight)
{
    *trials = *trials + weight > 1e-9 ? *trials + weight : 0;
    *errors = fmin(fmax(0, *errors + (error ? weight : 0)), *trials);
}

void rate_add(struct rate *rate, bool error, double weight)
{
    count(&rate->trials, &rate->errors, error, weight);
    if (fabs(weight) < 1) {
        count(&rate->light_trials, &rate->light_errors, error, weight);
        rate->light_weight = fmax(rate->light_weight, weight);
    }
}

struct rate rate_join(const struct rate *left, const struct rate *right)
{
    return (struct rate){left->trials + right->trials, left->errors + right->errors,
                         left->light_trials + right->light_trials,
                         left->light_errors + right->light_errors,
                         .light_weight = fmax(left->light_weight, right->light_weight)};
}

/* For trials that each gain `gain` for a unit of weight. The logarithm is concave, so taking the
 * light ones at their largest weight errs on the safe side. */
static double log_wealth(double trials, double light, double light_weight, double gain)
{
    return (trials > light ? (trials - light) * log1p(gain) : 0) +
           (light > 0 && light_weight > 0 ? light / light_weight * log1p(light_weight * gain) : 0);
}

bool rate_excludes(const struct rate *rate, double p)
{
    struct rate own = as_independent(rate);
    bool is_below = own.errors < p * own.trials;
    double jump = (double)rate->restarts;
    double delta = (is_below ? UPPER_SHARE : LOWER_SHARE) * RATE_DELTA *
                   (jump > 0 ? JUMP_SHARE / (jump * (jump + 1)) : 1 - JUMP_SHARE);
    delta /= is_below ? pow((double)rate->failures + 1, 2) : 1;
    if (p <= 0 || p >= 1) {
        return own.errors != p * own.trials;
    }
    /* The largest stake would lose nearly all on one trial. The k-th gets a share that falls as
     * 1/k^2, and these add up to less than 1. */
    double stake = BOLDEST * (is_below ? 1 / (1 - p) : -1 / p);
    double wealth = 0;
    for (int k = 0; k < STAKES && wealth * delta < 1; k++) {
        wealth += 3.0 / ((k + 3) * (k + 4)) *
                  exp(log_wealth(own.errors, own.light_errors, own.light_weight, stake * (p - 1)) +
                      log_wealth(own.trials - own.errors, own.light_trials - own.light_errors,
                                 own.light_weight, stake * p));
        stake *= NEXT_STAKE;
    }
    return wealth * delta >= 1;
}

bool rate_has_broken(const struct rate *rate, double limit)
{
    struct rate plain = *rate;
    plain.spread = 1;
    return rate->errors > limit * rate->trials && rate_excludes(&plain, limit);
}

double rate_bound(const struct rate *rate, bool upper)
{
    double outside = upper ? 1 : 0;
    double inside = rate->trials > 0 ? rate->errors / rate->trials : outside;
    for (int halving = 0; halving < 24 && inside != outside; halving++) {
        double middle = (inside + outside) / 2;
        *(rate_excludes(rate, middle) ? &outside : &inside) = middle;
    }
    return outside;
}

/* The tail of the beta-binomial distribution that a Beta(1/2, 1/2) prior predicts. */
double rate_risk(const struct rate *rate, double trials, double limit)
{
    struct rate own = as_independent(rate);
    double a = own.errors + 0.5;
    double b = own.trials - own.errors + 0.5;
    double n = fmax(1, fmin(MOST_FORESEEN, ceil(trials / fmax(1, rate->spread))));
    double chance = exp(log_beta(a, b + n) - log_beta(a, b));
    double within = chance;
    for (int errors = 1; errors <= (int)(limit * n); errors++) {
        chance *= (n - errors + 1) * (a + errors - 1) / (errors * (b + n - errors));
        within += chance;
    }
    return fmax(0, 1 - within);
}

uint64_t rate_trials_needed(const struct rate *rate, double limit)
{
    double share = rate->trials > 0 ? rate->errors / rate->trials : 0;
    for (uint64_t more = 1; share < limit && more < UINT32_MAX; more += more / 16 + 1) {
        struct rate later = rate->trials > 0 ? scaled(*rate, 1 + (double)more / rate->trials)
                                             : (struct rate){(double)more, .spread = rate->spread};
        if (rate_excludes(&later, limit)) {
            return more;
        }
    }
    return 0;
}

void rate_archive(struct archive *archive, struct rate *rate)
{
    archive_double(archive, &rate->trials);
    archive_double(archive, &rate->errors);
    archive_u64(archive, &rate->restarts);
    if (archive->version == 1) {
        archive_take(archive, 2 * sizeof(double)); /* the sums of a detector of change */
    } else {
        archive_double(archive, &rate->spread);
        archive_u64(archive, &rate->failures);
        archive_double(archive, &rate->light_trials);
        archive_double(archive, &rate->light_errors);
        archive_within(archive, &rate->light_weight, 0, 1);
    }
    archive_require(archive, rate->errors >= 0 && rate->errors <= rate->trials);
}
