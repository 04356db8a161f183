/* The learner's parts, each of which owns its state and borrows the others that it needs. Private
 * to the files beside it; others use learner/learner.h. */
#ifndef LEARNER_STATE_H
#define LEARNER_STATE_H

#include "learner/intake.h"
#include "learner/learner.h"
#include "learner/monitor/monitor.h"
#include "learner/paper/consistent.h"
#include "learner/publish/budget.h"
#include "learner/search/search.h"

/* It must not move. */
struct learner {
    const struct world *world;
    struct learner_settings settings;
    struct random random;
    struct start start;
    domain domain;

    struct intake intake;
    uint64_t unread; /* examples whose world was over a limit, or unsound */
    struct window window;

    struct guard guard;
    struct search search;
    struct consistent paper;

    struct model model;
    struct structure structure;
    struct alarm alarm;
    struct publisher live;
    struct budget budget;
    struct monitor monitor;
};

/* Brings the tables and the threshold up to date with the window, in the way that the settings and
 * the start call for. */
void learner_refit(struct learner *learner);

/* After a fit. */
void make_room(struct learner *learner);

/* For a column that no clause uses. */
void learner_retire(struct learner *learner, uint32_t column);

/* After any change: notes a new structure, and numbers a new model if one is due or `renewed`. */
struct learner_news learner_take_stock(struct learner *learner, bool renewed);

/* The calibration that a forecast is made with, or 0 for none. Only statistics of time overfit
 * enough to need one, and without one the program does not depend on when a score was given. */
static inline double learner_slope(const struct learner *learner)
{
    return learner->window.statistics > 0 && learner->model.clauses.count > 0 &&
                   learner->start.kept == NULL
               ? learner->search.slope
               : 0;
}

#endif
