#include "learner/publish/alarm.h"

#include "blp/combine.h"
#include "learner/settings/log_odds.h"
#include <math.h>

static const double BINS_PER_LOG_ODDS = 20;
static const double MIDDLE_BIN = ALARM_BINS / 2.0;

/* With less weight of anomalies, the audit has had no chance to show misses, so all the budget is
 * used. */
static const double FEWEST_ANOMALIES = 5;

void alarm_count(struct alarm_scores *scores, double log_odds, bool anomaly, double weight)
{
    double bin = fmax(0, fmin(ALARM_BINS - 1, MIDDLE_BIN + log_odds * BINS_PER_LOG_ODDS));
    scores->weights[anomaly][(size_t)bin] += weight;
    scores->totals[anomaly] += weight;
}

void alarm_guess(struct alarm *alarm, const struct blp_program *written, double base_log_odds)
{
    *alarm = (struct alarm){
        .log_odds = written != NULL ? log_odds_within(blp_logit(written->threshold), FURTHEST_BASE)
                                    : base_log_odds};
}

bool alarm_choose(struct alarm *alarm, const struct alarm_scores *scores,
                  const struct learner_settings *settings, struct alarm_floor floor)
{
    double least = floor.log_odds;
    double normals = scores->totals[0];
    double anomalies = scores->totals[1];
    if (normals <= 0 || anomalies <= 0) {
        alarm->log_odds = isnan(least) ? alarm->log_odds : least;
        return false;
    }
    double prevalence = anomalies / (normals + anomalies);
    alarm->has_rates = true;

    /* Entry e is for a threshold at the lower edge of bin e. */
    double false_rates[ALARM_BINS + 1] = {1};
    double missed_rates[ALARM_BINS + 1] = {0};
    double strain[ALARM_BINS + 1];
    size_t best = 0;
    for (size_t edge = 0; edge <= ALARM_BINS; edge++) {
        if (edge > 0) {
            false_rates[edge] = false_rates[edge - 1] - scores->weights[0][edge - 1] / normals;
            missed_rates[edge] = missed_rates[edge - 1] + scores->weights[1][edge - 1] / anomalies;
        }
        double by_false = false_rates[edge] / settings->max_false_rate;
        double by_missed = missed_rates[edge] / settings->max_missed_rate;
        strain[edge] = by_false > by_missed ? by_false : by_missed;
        best = strain[edge] < strain[best] ? edge : best;
    }

    /* Of the thresholds that do as well, to within sampling error, take the middle one. That keeps
     * it out of a cluster of near-equal scores, where the tables' jitter would decide alarms. */
    double tolerance = fmax(0.02, fmin(0.3, 2 / sqrt(fmin(normals, anomalies))));
    double allowed = strain[best] * (1 + tolerance) + 1e-9;
    allowed = strain[best] <= 1 ? fmin(allowed, 1) : allowed;
    size_t low = best;
    size_t high = best;
    while (low > 0 && strain[low - 1] <= allowed) {
        low--;
    }
    while (high < ALARM_BINS && strain[high + 1] <= allowed) {
        high++;
    }
    size_t chosen = (low + high) / 2;
    while (isnan(least) && chosen < ALARM_BINS &&
           (1 - prevalence) * false_rates[chosen] + prevalence * (1 - missed_rates[chosen]) >
               settings->alarm_budget + 1e-9) {
        chosen++;
    }
    alarm->log_odds = ((double)chosen - MIDDLE_BIN) / BINS_PER_LOG_ODDS;
    if (!isnan(least) &&
        (least > alarm->log_odds || (floor.is_offered && anomalies < FEWEST_ANOMALIES))) {
        alarm->log_odds = least;
        chosen = (size_t)fmax(0, fmin(ALARM_BINS, rint(MIDDLE_BIN + least * BINS_PER_LOG_ODDS)));
    }
    alarm->false_rate = fmax(0, false_rates[chosen]);
    alarm->missed_rate = fmin(1, missed_rates[chosen]);
    return true;
}

void alarm_archive(struct archive *archive, struct alarm *alarm)
{
    archive_bool(archive, &alarm->has_rates);
    archive_double(archive, &alarm->log_odds);
    archive_double(archive, &alarm->false_rate);
    archive_double(archive, &alarm->missed_rate);
}
