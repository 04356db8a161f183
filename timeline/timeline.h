/* All that is kept of one entity, or of the stream: its events, and the codes that it has met. A
 * timeline may have several holders, on any threads, and is copied before it is changed. */
#ifndef TIMELINE_TIMELINE_H
#define TIMELINE_TIMELINE_H

#include <stdatomic.h>

#include "timeline/marks.h"

/* Of one field. When there are more, the one that was met longest ago goes. */
enum { MOST_MET = 256 };

struct meeting {
    uint32_t code;
    uint16_t slot;
    uint16_t times;
    uint32_t event; /* the timeline's count at the last one */
    float gap_s;    /* between the last two */
    double time_s;
};

struct timeline {
    atomic_size_t holders;
    uint64_t id; /* a hash */
    uint64_t events;
    uint64_t seen_at; /* the stream's count at its last event */
    double first_s;
    double latitude; /* where the neighbours have it */
    struct mark_list marks;
    struct meeting *meetings; /* by slot, and then by code */
    uint32_t meeting_count, meeting_room;
};

/* Both allow NULL. */
struct timeline *timeline_hold(struct timeline *timeline);
void timeline_release(struct timeline *timeline);

/* Makes it the caller's alone, or a new one if it is NULL, and returns it. */
struct timeline *timeline_own(struct timeline **timeline);

/* With the allocator's own. */
size_t timeline_bytes(const struct timeline *timeline);

/* A hint that its latest events will soon be read. NULL is allowed. */
void timeline_prefetch(const struct timeline *timeline);

void timeline_add(struct timeline *timeline, double time_s, const struct contents *contents);

/* The place of the first meeting that is not before that slot and code. */
size_t timeline_seek(const struct timeline *timeline, size_t slot, uint32_t code);

/* NULL if there has been none. */
const struct meeting *timeline_meeting(const struct timeline *timeline, size_t slot, uint32_t code);

/* Takes out one code in any slot, or any code in one slot. Pass SIZE_MAX or CODE_NONE for the
 * other. */
void timeline_clear_codes(struct timeline **timeline, size_t slot, uint32_t code);

/* `*timeline` may be NULL. */
void timeline_archive(struct archive *archive, struct timeline **timeline);

#endif
