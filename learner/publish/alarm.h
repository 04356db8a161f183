/* The alarm threshold, chosen from the scores of the examples in the window. It minimises the
 * larger of false rate / its limit and missed rate / its limit: when both limits can be met that
 * leaves the most room, and otherwise it shares the shortfall. The alarm budget then raises it as
 * far as need be. */
#ifndef LEARNER_PUBLISH_ALARM_H
#define LEARNER_PUBLISH_ALARM_H

#include "base/archive.h"
#include "blp/program.h"
#include "learner/settings/settings.h"

enum { ALARM_BINS = 512 };

/* The weight of normal examples and of anomalies, by score. Zero-initialise. */
struct alarm_scores {
    double weights[2][ALARM_BINS];
    double totals[2];
};

/* Zero-initialise. */
struct alarm {
    bool has_rates;                 /* both kinds of example were counted */
    double log_odds;                /* of the threshold */
    double false_rate, missed_rate; /* at the threshold */
};

void alarm_count(struct alarm_scores *scores, double log_odds, bool anomaly, double weight);
/* Until both kinds of example have been counted: an expert's threshold, or else the base rate. */
void alarm_guess(struct alarm *alarm, const struct blp_program *written, double base_log_odds);

/* The least threshold at which the traffic keeps to the budget. */
struct alarm_floor {
    double log_odds; /* NaN if the examples must say */
    bool is_offered; /* the site has said that it can inspect so many */
};

/* False unless there are both kinds, and then only the floor can move the threshold. */
bool alarm_choose(struct alarm *alarm, const struct alarm_scores *scores,
                  const struct learner_settings *settings, struct alarm_floor floor);

void alarm_archive(struct archive *archive, struct alarm *alarm);

#endif
