/* A situation as the timelines see it: its values by slot, and its entities. */
#ifndef TIMELINE_EVENT_H
#define TIMELINE_EVENT_H

#include "situation/entities.h"
#include "timeline/neighbours.h"
#include "timeline/slots.h"
#include "timeline/timeline.h"

/* Where an entity's first events go if they have no time. */
static const double NO_TIME_S = -1e15;

struct member {
    int role;
    uint64_t id, key; /* hashes, of the id alone and in its role */
    const char *name; /* of the role */
};

/* It borrows from the situation and an arena. */
struct event {
    double time_s;  /* NaN if it has none */
    double local_s; /* the same, on the clock of its place */
    bool is_repeat; /* it is in the timelines already */
    struct contents contents;
    const char **texts;      /* of its codes */
    int latitude, longitude; /* slots, or NO_SLOT unless it has a position */
    struct member *members;  /* the stream, and then its entities */
    size_t member_count;
};

/* Fills all but the first three members. If `now` is not 0, new names get slots and the layout
 * takes note of the values. */
void event_gather(struct event *event, const struct situation *situation, struct entities entities,
                  struct slots *slots, uint64_t now, struct arena *arena);

bool event_is_written_time(const char *text, double *seconds);
uint64_t event_id_hash(struct blp_term id);
uint32_t event_code_hash(struct blp_term value);

static inline struct position event_position(const struct event *event)
{
    return (struct position){event->contents.numbers[event->latitude],
                             event->contents.numbers[event->longitude]};
}

/* Its time, or if it has none, that of the timeline's last event. The timeline may be NULL. */
static inline double event_time_in(const struct event *event, const struct timeline *timeline)
{
    return !isnan(event->time_s)                      ? event->time_s
           : timeline != NULL && timeline->events > 0 ? timeline->marks.last_s
                                                      : NO_TIME_S;
}

#endif
