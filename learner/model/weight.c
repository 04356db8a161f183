#include "learner/model/weight.h"

#include "blp/combine.h"

static const double FIRST_RATE = 1e-5;
static const double SLOWEST_RATE = 1e-7;
/* Any faster, and the weights would follow the last few labels instead of the fields. */
static const double FASTEST_RATE = 0.003;
static const double RATE_STEP = 0.02;
static const double POWER_MEMORY = 0.002;

struct step step_towards(double log_odds, double variance, bool anomaly)
{
    /* The posterior mode moves the sum by s, where s = variance * miss(s) and miss is the chance
     * then given to the wrong label. Solving this, not taking one Newton step, is what keeps a
     * surprise on nearly separable data from throwing the weights past the mode. */
    double sign = anomaly ? 1 : -1;
    double fit = sign * log_odds;
    double miss = blp_sigmoid(-fit);
    double low = 0;
    double high = variance * miss;
    double shift = 0;
    for (int pass = 0; pass < 40; pass++) {
        double excess = shift - variance * miss;
        *(excess < 0 ? &low : &high) = shift;
        double change = -excess / (1 + variance * miss * (1 - miss));
        shift += change;
        if (fabs(change) < 0.1) {
            break;
        }
        shift = shift > low && shift < high ? shift : (low + high) / 2;
        miss = blp_sigmoid(-fit - shift);
    }
    double curvature = miss * (1 - miss);
    return (struct step){variance > 0 ? sign * shift / variance : 0,
                         curvature / (1 + variance * curvature)};
}

struct step step_away(double log_odds, double variance, bool anomaly)
{
    double error = (anomaly ? 1 : 0) - blp_sigmoid(log_odds);
    return (struct step){.gradient = -error / (1 + variance * fabs(error))};
}

struct drift drift_initial(void)
{
    return (struct drift){.rate = FIRST_RATE};
}

double drift_ceiling(uint64_t label_delay)
{
    /* A weight remembers about 1 / sqrt(rate) examples, which must outlast the delay. */
    double stretch = 1 + (double)label_delay / 3;
    return fmax(SLOWEST_RATE, FASTEST_RATE / (stretch * stretch));
}

void drift_adapt(struct drift *drift, double signal, double ceiling)
{
    /* Scaling by the signal's own size lets the rate cross many orders of magnitude. */
    drift->signal_power += POWER_MEMORY * (signal * signal - drift->signal_power);
    if (drift->signal_power > 1e-200) {
        double change = RATE_STEP * signal / sqrt(drift->signal_power);
        double rate = drift->rate * (change > 0 ? 1 + change : 1 / (1 - change));
        drift->rate = rate < SLOWEST_RATE ? SLOWEST_RATE : rate > ceiling ? ceiling : rate;
    }
}

/* By which a curve's variance may fall below zero. */
static const double ROUNDING_ERROR = 1e-3;

void weight_archive(struct archive *archive, struct weight *weight)
{
    archive_within(archive, &weight->mean, -WILDEST_WEIGHT, WILDEST_WEIGHT);
    archive_within(archive, &weight->variance, -ROUNDING_ERROR, WILDEST_WEIGHT);
    archive_double(archive, &weight->mean_trace);
    archive_double(archive, &weight->variance_trace);
}

void drift_archive(struct archive *archive, struct drift *drift)
{
    archive_within(archive, &drift->rate, 0, 1);
    archive_double(archive, &drift->signal_power);
}
