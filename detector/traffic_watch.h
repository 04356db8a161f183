/* Watches every scored situation, labelled or not, against the profile of the model that scored it.
 * It is no part of the detector's saved state: whoever scores owns one, and after a restart a fault
 * shows again as it did at first. Zero-initialise. */
#ifndef DETECTOR_TRAFFIC_WATCH_H
#define DETECTOR_TRAFFIC_WATCH_H

#include "learner/monitor/fields.h"

struct field_gauges {
    uint32_t last; /* the hash of its latest value */
    struct gauge signs[SIGNS];
};

struct traffic_watch {
    struct profile *profile;
    struct field_gauges *fields; /* as in the profile */
    struct gauge alarms, quiet;
};

/* A value for each of the profile's fields, in `arena`; their text must not be read. `values` are
 * the model's features, or NULL if those have not been computed. Any thread may call. */
struct blp_term *traffic_watch_read(const struct profile *profile, const struct frozen *model,
                                    const struct blp_term *values, struct reader *reader,
                                    struct arena *arena);

/* Changes to another profile. What has been seen of the fields that both have still counts. */
void traffic_watch_follow(struct traffic_watch *watch, struct profile *profile);

/* Takes what was read for its profile. Returns whether a fault has begun or ended. */
bool traffic_watch_observe(struct traffic_watch *watch, const struct blp_term *readings,
                           bool alarm);

void traffic_watch_list(const struct traffic_watch *watch, bool approved, fault_list *faults);
void traffic_watch_free(struct traffic_watch *watch);

#endif
