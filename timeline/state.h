/* The parts of the timelines. Private to the files beside it. */
#ifndef TIMELINE_STATE_H
#define TIMELINE_STATE_H

#include "novelty/norms.h"
#include "timeline/digests.h"
#include "timeline/directory.h"
#include "timeline/menu.h"
#include "timeline/neighbours.h"
#include "timeline/timelines.h"

struct timelines {
    uint64_t arrivals;    /* that have entered */
    uint64_t events;      /* those of them that were not plain rows */
    double clock_began_s; /* at the first event that had only the clock's time, or NaN */
    struct slots slots;
    struct menu menu;
    struct timeline *stream;
    struct directory entities;
    neighbours fixes[MOST_ROLES];
    struct digests digests;
    struct norms norms;
};

#endif
