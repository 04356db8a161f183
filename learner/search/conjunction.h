/* The search for a crisp rule: a few tests that hold together for anomalies and for little else.
 * Private to the files beside it. */
#ifndef LEARNER_SEARCH_CONJUNCTION_H
#define LEARNER_SEARCH_CONJUNCTION_H

#include "learner/fit/split.h"
#include "learner/search/fit.h"

enum { MOST_TESTS = 4, MOST_RULES = 8 };

struct conjunction {
    size_t count;
    struct split tests[MOST_TESTS];
    double precision;
    double price; /* nats to say which tests they are */
};

/* Finds the best among `open`, and takes the points that it covers out of those. Returns whether it
 * is worth its price and has sharp edges. */
bool conjunction_find(struct conjunction *rule, struct fit *fit, sample *open);

bool conjunction_covers(const struct conjunction *rule, const struct window *window, uint32_t slot);

#endif
