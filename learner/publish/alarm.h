/* The alarm threshold, chosen from the scores that recent examples got before their labels were
 * seen. It minimises the larger of false rate / its limit and missed rate / its limit: when both
 * limits can be met that leaves the most room, and otherwise it shares the shortfall. The alarm
 * budget then raises it as far as need be. */
#ifndef LEARNER_PUBLISH_ALARM_H
#define LEARNER_PUBLISH_ALARM_H

#include "base/archive.h"
#include "learner/settings/settings.h"

enum { ALARM_BINS = 512 };

/* Zero-initialise. */
struct alarm {
    double scores[2][ALARM_BINS]; /* of normal examples and of anomalies, fading with age */
    double counted[2];
    double fresh[2];                /* since the last choice */
    double prevalence;              /* the share of anomalies, lately */
    double log_odds;                /* of the threshold */
    double false_rate, missed_rate; /* at the threshold */
};

void alarm_count(struct alarm *alarm, double log_odds, bool anomaly, double weight);
/* `base_log_odds` stands in until both kinds of example have been counted. */
void alarm_choose(struct alarm *alarm, const struct learner_settings *settings,
                  double base_log_odds);

static inline bool alarm_has_rates(const struct alarm *alarm)
{
    return alarm->counted[0] > 0 && alarm->counted[1] > 0;
}

void alarm_archive(struct archive *archive, struct alarm *alarm);

#endif
