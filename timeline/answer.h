/* Works out statistics from one timeline, for an event that need not be in it. */
#ifndef TIMELINE_ANSWER_H
#define TIMELINE_ANSWER_H

#include "timeline/event.h"
#include "timeline/menu.h"

/* Sums over the marks from `first` up to the event, which grow as longer windows are asked about.
 */
struct reach {
    size_t first;
    double window_s;
};

/* It borrows. Questions are quickest in the order of their windows. */
struct answerer {
    const struct event *event;
    const struct timeline *timeline;
    const struct slots *slots;
    const neighbours *fixes;
    uint64_t id;
    struct arena *arena;
    double time_s;
    size_t end; /* the marks before the event */

    struct reach counted, summed;
    double events;
    struct sums {
        double *origins; /* the event's own numbers, about which the others keep their digits */
        double *counts, *totals, *squares, *lows, *highs;
    } sums;
    struct last_times {
        const double *items; /* of the other codes that have been met */
        size_t count;
    } * met; /* by slot, as they are asked about */
};

/* The timeline may be NULL. */
struct answerer answerer_open(const struct event *event, const struct member *member,
                              const struct timeline *timeline, const struct slots *slots,
                              const neighbours *fixes, struct arena *arena);

/* NaN if it is unknown, or if it is text, which then goes to `*text` and is the slots'. */
double answer(struct answerer *answerer, const struct question *question, const char **text);

/* Of one number in the earlier events in the window. */
struct summary answer_summary(struct answerer *answerer, int slot, double window_s);

#endif
