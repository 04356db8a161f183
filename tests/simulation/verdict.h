/* Worlds that put the verdict and the watch on traffic to the test. A seed fixes each run. */
#ifndef TESTS_SIMULATION_VERDICT_H
#define TESTS_SIMULATION_VERDICT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum feed_fault {
    FEED_SOUND,
    FEED_VANISHES,
    FEED_HALF_VANISHES,
    FEED_STICKS,
    FEED_TURNS_TO_TEXT,
    FEED_SMALLER_UNIT,
    FEED_LARGER_UNIT,
    FEED_NEW_CODES,
    FEED_STORM,
    FEED_SILENCE,
    FEED_FAULTS,
};

extern const char *const FEED_FAULT_NAMES[FEED_FAULTS];

struct cycle_plan {
    uint64_t day, taught, scored; /* situations */
};

struct cycle_result {
    bool warned; /* while the feed was sound */
    /* For each fault, the situations until it was named, or 0 if it was not within 3,000. */
    uint64_t delays[FEED_FAULTS];
};

/* A plant with days, nights and weather. Its model is approved, and scores a sound feed with no
 * labels. Then each fault begins in turn, at any hour. */
struct cycle_result simulate_cycles(struct cycle_plan plan, uint64_t seed);

struct episode_plan {
    double length;   /* of an episode of anomalies, on average; the gaps are four times as long */
    double unseen;   /* the share of episodes that no field shows */
    double spurious; /* the share of gaps in which the sensor gives a false episode */
    uint64_t most_examples;
};

struct episode_result {
    uint64_t approved_at; /* examples; 0 if the verdict was never ready */
    bool broke;           /* either limit, over the next ten intervals together */
};

/* Anomalies come in long runs. The model is approved as soon as it is ready, at limits of 0.2. */
struct episode_result simulate_episodes(struct episode_plan plan, uint64_t seed);

struct inspection_plan {
    double unexplained; /* the share of anomalies that no rule gives */
    double max_missed_rate;
    uint64_t interval;
    uint64_t history; /* examples that are taught first */
};

struct inspection_result {
    int first_clause, ready; /* days; -1 for never */
};

/* A port with 1,000 items a day and 2% anomalies from three rules. Alarms and a 5% audit get
 * labels, three days late. It ends 120 days after the first clause at the latest. */
struct inspection_result simulate_inspection(struct inspection_plan plan, uint64_t seed);

#endif
