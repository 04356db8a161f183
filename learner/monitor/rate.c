#include "learner/monitor/rate.h"

#include <math.h>

#include "base/number.h"

/* The detector looks for the odds of an error changing by this factor. At this many nats it raises
 * a false alarm less than once in e^11 trials. */
static const double JUMP = 4;
static const double JUMP_EVIDENCE = 11;
enum { TRIALS_BEFORE_WATCHING = 20 };

static bool excludes(double trials, double errors, uint64_t restarts, double p)
{
    double rest = trials - errors;
    double mixture = number_log_gamma(errors + 0.5) + number_log_gamma(rest + 0.5) -
                     number_log_gamma(trials + 1) - log(M_PI);
    double fixed = (errors > 0 ? errors * log(p) : 0) + (rest > 0 ? rest * log1p(-p) : 0);
    double count = (double)restarts + 1;
    return mixture - fixed >= log(count * (count + 1) / RATE_DELTA);
}

/* The log-likelihood ratio of the odds having been multiplied by `factor`. */
static double surprise(double p, double factor, bool error)
{
    return log((error ? factor : 1) / (1 - p + p * factor));
}

bool rate_observe(struct rate *rate, bool error, double weight)
{
    if (rate->trials >= TRIALS_BEFORE_WATCHING) {
        double p = (rate->errors + 0.5) / (rate->trials + 1);
        rate->rise = fmax(0, rate->rise + weight * surprise(p, JUMP, error));
        rate->fall = fmax(0, rate->fall + weight * surprise(p, 1 / JUMP, error));
    }
    rate_amend(rate, error, weight);
    bool jumped = fmax(rate->rise, rate->fall) > JUMP_EVIDENCE;
    if (jumped) {
        *rate = (struct rate){.restarts = rate->restarts + 1};
    }
    return jumped;
}

void rate_amend(struct rate *rate, bool error, double weight)
{
    rate->trials = rate->trials + weight > 1e-9 ? rate->trials + weight : 0;
    rate->errors = fmin(fmax(0, rate->errors + (error ? weight : 0)), rate->trials);
}

bool rate_excludes(const struct rate *rate, double p)
{
    return excludes(rate->trials, rate->errors, rate->restarts, p);
}

double rate_bound(const struct rate *rate, bool upper)
{
    double outside = upper ? 1 : 0;
    double inside = rate->trials > 0 ? rate->errors / rate->trials : outside;
    for (int halving = 0; halving < 30 && inside != outside; halving++) {
        double middle = (inside + outside) / 2;
        *(rate_excludes(rate, middle) ? &outside : &inside) = middle;
    }
    return outside;
}

uint64_t rate_trials_needed(const struct rate *rate, double limit)
{
    double share = rate->trials > 0 ? rate->errors / rate->trials : 0;
    for (uint64_t more = 1; share < limit && more < UINT32_MAX; more += more / 16 + 1) {
        double trials = rate->trials + (double)more;
        if (excludes(trials, share * trials, rate->restarts, limit)) {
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
    archive_double(archive, &rate->rise);
    archive_double(archive, &rate->fall);
    archive_require(archive, rate->errors >= 0 && rate->errors <= rate->trials);
}
