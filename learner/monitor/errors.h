/* A running count of one kind of error. It drops none of them, measures how far they come in
 * episodes, and notices when they have jumped over their limit. Zero-initialise. */
#ifndef LEARNER_MONITOR_ERRORS_H
#define LEARNER_MONITOR_ERRORS_H

#include "learner/monitor/rate.h"

enum { ERROR_BATCHES = 32 };

struct error_trial {
    uint64_t seq; /* of its example */
    bool error;
    double weight;
};

struct error_count {
    struct rate whole;
    double inherited;  /* errors in one episode, as the model before this one had them */
    uint64_t failures; /* earlier models that were tried at length and ended over the limit */

    /* The same trials, in order. When the batches are full, neighbours are joined. */
    struct error_batch {
        struct rate rate;
        uint64_t last_seq;
    } batches[ERROR_BATCHES];
    uint32_t batch_count, doublings;

    /* A CUSUM detector's sum in nats, and the trials since it was last zero. */
    double rise;
    struct rate recent;
    uint64_t recent_from; /* a seq */
    uint64_t jumps;       /* that have ended */
};

void errors_observe(struct error_count *count, struct error_trial trial, double limit);

/* Adds a trial whose label has been corrected, or with a negative weight takes one back. */
void errors_amend(struct error_count *count, struct error_trial trial, double limit);

/* The rate over all the trials. `episode` is how many labels of a kind come together. */
struct rate errors_whole(const struct error_count *count, double episode);

/* The same, or the rate since a jump for as long as that is over the limit. */
struct rate errors_rate(const struct error_count *count, double episode);

/* An empty count for the next model, with what it should know of this one's. */
struct error_count errors_successor(const struct error_count *count, double episode, double limit);

void errors_archive(struct archive *archive, struct error_count *count);

#endif
