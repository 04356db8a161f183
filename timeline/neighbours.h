/* Where the entities of one role were last, in the order of latitude. */
#ifndef TIMELINE_NEIGHBOURS_H
#define TIMELINE_NEIGHBOURS_H

#include "base/archive.h"
#include "base/memory.h"

struct position {
    double latitude, longitude; /* in degrees */
};

/* Along a great circle. */
double position_metres(struct position from, struct position to);

struct fix {
    struct position position;
    double time_s;
    uint64_t id;
};

/* Zero-initialise, and free `items`. */
typedef VEC(struct fix) neighbours;

/* In place of the entity's fix at `*latitude`, which it updates, unless that one is newer. */
void neighbours_move(neighbours *fixes, double *latitude, struct fix fix);

/* Metres to the nearest other entity whose fix is within `window_s` of this one, or NaN. */
double neighbours_nearest(const neighbours *fixes, struct fix fix, double window_s);

void neighbours_forget(neighbours *fixes, uint64_t id);
void neighbours_archive(struct archive *archive, neighbours *fixes);

#endif
