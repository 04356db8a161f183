/* A quick look at all pairs of some columns, for the few that are worth trying. It compares rows
 * that were worse than they scored with rows that were better. Private to the files beside it. */
#ifndef LEARNER_SEARCH_SCREEN_H
#define LEARNER_SEARCH_SCREEN_H

#include "learner/search/fit.h"

enum screen_kind {
    SCREEN_MEASURES, /* whether a difference, ratio, product or equality tells them apart */
    SCREEN_HALVES,   /* whether it matters that the two are in the same half of their values */
};

enum { MOST_LEADS = 4 };

/* The best first. */
struct pair_leads {
    struct pair_lead {
        uint32_t first, second;
        double score;
    } items[MOST_LEADS];
    size_t count;
};

struct screened_column {
    const struct column *column;
    uint32_t number; /* by which a lead names it */
    bool is_wanted;  /* a pair has at least one that is */
};

struct screening {
    enum screen_kind kind;
    VEC(struct screened_column) columns;
    slot_list rows[2]; /* normal ones, and anomalies */
    uint64_t turn;     /* where there are too many pairs, it decides which are looked at */
};

/* Positions among the points, for each label, with a chance in proportion to their surprise. */
void screen_draw(const sample *points, slot_list *drawn);

/* Frees the screening. */
struct pair_leads screen_pairs(struct screening *screening);

/* Of the window's fields, when that is due: in a wide table, or where there are links. */
struct pair_leads screen_fields(const struct fit *fit, enum screen_kind kind);

#endif
