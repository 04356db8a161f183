/* How far from even log-odds may go. */
#ifndef LEARNER_SETTINGS_LOG_ODDS_H
#define LEARNER_SETTINGS_LOG_ODDS_H

/* Of the base rate, and of what an expert's row adds to it. Rows are printed as probabilities
 * around the base rate, so it must leave them room. */
#define FURTHEST_BASE 12.0

/* Of a score that is learned from. Beyond it a float probability is 1, and the example could no
 * longer be a surprise. */
#define FURTHEST_LEARNED 14.0

/* Of a printed row or threshold, whose four digits a double must still hold beside 1. */
#define FURTHEST_PRINTED 25.0

/* NaN gives the lower end. */
static inline double log_odds_within(double log_odds, double furthest)
{
    return log_odds > furthest ? furthest : log_odds > -furthest ? log_odds : -furthest;
}

#endif
