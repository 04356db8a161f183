/* The statistics that are worked out for every example, so that the learner can choose among them.
 * They follow from the traffic alone: its roles, its fields, and how fast each role's entities
 * recur. So an example has the same values whether or not the learner has caught up. */
#ifndef TIMELINE_MENU_H
#define TIMELINE_MENU_H

#include "timeline/slots.h"
#include "timeline/statistic.h"

/* A statistic with its slots, any of which may be NO_SLOT. */
struct question {
    struct statistic is;
    uint64_t key;
    int role, number, code;
    unsigned tier; /* the lowest are the last to be left out */
};

struct question question_of(const struct statistic *statistic, const struct slots *slots);

/* How one role's entities recur. */
struct pace {
    uint32_t newcomers, recurrences;
    uint32_t gaps[RUNGS]; /* between an entity's events, by the rung that is at least so long */
};

/* Zero-initialise, and free the questions' `items`. */
struct menu {
    struct pace paces[MOST_ROLES];
    VEC(struct question) questions; /* by role, and then by window */
};

/* `gap_s` is NaN if the time is not to be trusted. */
void pace_note(struct pace *pace, bool is_new, double gap_s);

/* Adds what the traffic now suggests, drops what it no longer has, and keeps at most `most`. */
void menu_review(struct menu *menu, const struct slots *slots, size_t most);

void menu_archive(struct archive *archive, struct menu *menu, const struct slots *slots);

#endif
