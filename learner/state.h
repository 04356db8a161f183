/* The learner's parts, each of which owns its state and borrows the others that it needs. Private
 * to the files beside it; others use learner/learner.h. */
#ifndef LEARNER_STATE_H
#define LEARNER_STATE_H

#include "learner/intake.h"
#include "learner/learner.h"
#include "learner/monitor/monitor.h"
#include "learner/paper/consistent.h"
#include "learner/search/state.h"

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
    struct stretch round;
    struct guard guard;
    struct search search;
    struct consistent paper;

    struct model model;
    struct structure structure;
    struct alarm alarm;
    struct publisher live;
    struct monitor monitor;
};

/* A way of learning the tables. Only `learn` is required. Each function works on the window's
 * readings, and `offset` is what an expert's kept clauses add to their log-odds. */
struct method {
    /* Gives the newest row the score that it would have had, and learns it. */
    void (*learn)(struct learner *learner, struct window_row *row, double offset);
    void (*correct)(struct learner *learner, enum label label, enum label was, double offset);
    void (*refine)(struct learner *learner); /* between rounds */
};

const struct method *learner_method(const struct learner *learner);

void round_begin(struct learner *learner);
void round_finish(struct learner *learner);

/* For a column that no clause or trial uses. */
void learner_retire(struct learner *learner, uint32_t column);

void learner_choose_threshold(struct learner *learner);

/* After any change: notes a new structure, and numbers a new model if one is due or `renewed`. */
struct learner_news learner_take_stock(struct learner *learner, bool renewed);

#endif
