/*
 * How a replay's model would have fared with no more labels. A model is frozen each time that the
 * examples have grown by a half, and scores those from the next such time to the one after. So each
 * example meets a model from when the stream was 44% to 67% as long. Zero-initialise.
 */
#ifndef CLI_OFFLINE_FORESIGHT_H
#define CLI_OFFLINE_FORESIGHT_H

#include "cli/offline/metrics.h"
#include "detector/detector.h"

struct foreseen {
    double p, base_rate;
};

struct foresight {
    struct frozen *waiting, *scoring;
    double waiting_rate, scoring_rate; /* the shares of anomalies when they were frozen */
    uint64_t next;                     /* examples, when the next is frozen */
    VEC(struct foreseen) scores;       /* by example */
    struct arena scratch;
};

/* For each example, before it is learned. */
void foresight_score(struct foresight *foresight, const struct detector *detector,
                     struct observation observation);

/* Over the last 40% of the examples. */
struct outlook {
    size_t examples;
    struct metrics live, frozen, base_rate;
};

struct outlook foresight_measure(const struct foresight *foresight, const struct outcome *live);

/* Whether the live figures owe most of their worth to labels that come at once. */
bool outlook_is_hollow(const struct outlook *outlook);

void foresight_free(struct foresight *foresight);

#endif
