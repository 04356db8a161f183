/* Where a detector's traffic comes in. It gives each observation its place in the stream and the
 * values of its timelines. It belongs to the thread that scores, and the learner sees only what it
 * has fixed in the observations. */
#ifndef DETECTOR_OBSERVER_H
#define DETECTOR_OBSERVER_H

#include "features/observation.h"
#include "timeline/timelines.h"

struct observer {
    struct timelines *timelines;
    struct timeline_limits limits;
    bool judges_novelty;
    double novel_share;              /* that is picked, which says how many need words */
    uint64_t position;               /* of the latest observation */
    const struct entrance *entrance; /* of that one, until it is settled */
    struct buffer scratch;
};

enum observing_purpose {
    OBSERVE_WHAT_IF,  /* nothing changes */
    OBSERVE_TO_SCORE, /* no label can follow */
    OBSERVE_TO_DECIDE,
    OBSERVE_TO_LEARN, /* only what observation_encode_part keeps is sure */
};

struct observing {
    enum observing_purpose purpose;
    double now_s;                 /* NaN where there is no clock */
    double offset_s;              /* of the local time */
    const statistic_list *wanted; /* by the models that may be asked */
    bool stays_out;               /* of the timelines, whatever the purpose */
    struct buffer *records;       /* gets one if the situation enters the timelines; may be NULL */
};

struct observation observer_observe(struct observer *observer, const struct world *world,
                                    const struct situation *situation, struct observing observing,
                                    struct arena *arena);

/* Must follow, before the next and while the situation and the arena last. */
void observer_settle(struct observer *observer);

void observer_free(struct observer *observer);

/* For a log's entry that is observed in full only when it is learned. It may append nothing. */
void observation_encode_part(const struct observation *observation, struct buffer *out);

#endif
