#include "learner/publish/alarm.h"

#include <math.h>

static const double BINS_PER_LOG_ODDS = 20;
static const double MIDDLE_BIN = ALARM_BINS / 2.0;

/* Scores fade over a third of those counted, within these bounds, since early ones came from a
 * poorer program. */
static const double SHORTEST_MEMORY = 30;
static const double LONGEST_MEMORY = 5000;

void alarm_count(struct alarm *alarm, double log_odds, bool anomaly, double weight)
{
    double bin = fmax(0, fmin(ALARM_BINS - 1, MIDDLE_BIN + log_odds * BINS_PER_LOG_ODDS));
    alarm->scores[anomaly][(size_t)bin] += weight;
    alarm->counted[anomaly] += weight;
    alarm->fresh[anomaly] += weight;
    double memory = fmin(LONGEST_MEMORY, alarm->counted[0] + alarm->counted[1]);
    alarm->prevalence += weight > 0 ? weight * (anomaly - alarm->prevalence) / memory : 0;
}

/* Returns the weight that is left. */
static double fade(struct alarm *alarm, size_t kind)
{
    double memory = fmax(SHORTEST_MEMORY, fmin(LONGEST_MEMORY, alarm->counted[kind] / 3));
    double kept = exp(-alarm->fresh[kind] / memory);
    double total = 0;
    for (size_t bin = 0; bin < ALARM_BINS; bin++) {
        double *weight = &alarm->scores[kind][bin];
        *weight = *weight > 1e-12 ? *weight * kept : 0;
        total += *weight;
    }
    alarm->fresh[kind] = 0;
    return total;
}

void alarm_choose(struct alarm *alarm, const struct learner_settings *settings,
                  double base_log_odds)
{
    if (!alarm_has_rates(alarm)) {
        alarm->log_odds = base_log_odds;
        return;
    }
    double normals = fade(alarm, 0);
    double anomalies = fade(alarm, 1);

    /* Entry e is for a threshold at the lower edge of bin e. */
    double false_rates[ALARM_BINS + 1] = {1};
    double missed_rates[ALARM_BINS + 1] = {0};
    double strain[ALARM_BINS + 1];
    size_t best = 0;
    for (size_t edge = 0; edge <= ALARM_BINS; edge++) {
        if (edge > 0) {
            false_rates[edge] = false_rates[edge - 1] - alarm->scores[0][edge - 1] / normals;
            missed_rates[edge] = missed_rates[edge - 1] + alarm->scores[1][edge - 1] / anomalies;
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
    while (chosen < ALARM_BINS && (1 - alarm->prevalence) * false_rates[chosen] +
                                          alarm->prevalence * (1 - missed_rates[chosen]) >
                                      settings->alarm_budget + 1e-9) {
        chosen++;
    }
    alarm->log_odds = ((double)chosen - MIDDLE_BIN) / BINS_PER_LOG_ODDS;
    alarm->false_rate = fmax(0, false_rates[chosen]);
    alarm->missed_rate = fmin(1, missed_rates[chosen]);
}

void alarm_archive(struct archive *archive, struct alarm *alarm)
{
    for (size_t kind = 0; kind < 2; kind++) {
        for (size_t bin = 0; bin < ALARM_BINS; bin++) {
            archive_double(archive, &alarm->scores[kind][bin]);
        }
        archive_double(archive, &alarm->counted[kind]);
        archive_double(archive, &alarm->fresh[kind]);
    }
    archive_double(archive, &alarm->prevalence);
    archive_double(archive, &alarm->log_odds);
    archive_double(archive, &alarm->false_rate);
    archive_double(archive, &alarm->missed_rate);
}
