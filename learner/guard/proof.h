/* Which bets a field must win. That depends on how its own values are arranged, and not on the
 * labels. */
#ifndef LEARNER_GUARD_PROOF_H
#define LEARNER_GUARD_PROOF_H

#include "learner/guard/series.h"

/* The values are stored. */
enum need {
    NEED_NOTHING,
    NEED_EXAMPLES,
    NEED_CHANGES,  /* it wanders, so it must rise and fall with the labels more often */
    NEED_ENTITIES, /* it belongs to entities, so more of them must bear it out */
};

struct proof {
    double log_factor; /* of the bet that it did worst in */
    enum need need;    /* NEED_NOTHING once that reaches the bar */
    bool wanders;      /* in time, or within its entities */
};

/* The bet for rows that may be independent, and then the one for a field that wanders. */
struct proof prove_in_time(const struct series *series, double bar);

/* The better of a bet within the threads and one among them. `threads` are from 0 up to `count`. */
struct proof prove_in_threads(const struct series *series, const uint32_t *threads, size_t count,
                              double bar);

/* Whether it needs only the shuffle bet, as far as time goes. */
bool looks_independent(const struct series *series);

#endif
