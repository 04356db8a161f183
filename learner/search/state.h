/* What the search remembers, and the parts of the learner that it works on. */
#ifndef LEARNER_SEARCH_STATE_H
#define LEARNER_SEARCH_STATE_H

#include "base/random.h"
#include "learner/expert/domain.h"
#include "learner/expert/start.h"
#include "learner/fit/histogram.h"
#include "learner/guard/guard.h"
#include "learner/model/structure.h"
#include "learner/search/layout.h"

/* A refinement on probation. */
struct trial {
    struct context context;
    struct fork *fork;
    double merit;    /* on the window, when last weighed */
    double evidence; /* likewise */
    double gain;     /* nats saved on unseen examples */
    uint64_t started_at;
};

/* Holds nothing between rounds. */
struct scratch {
    struct histogram histogram;
    struct layout layout;
    sample all;
    bool all_is_informative; /* within one round's refinements */
    sample within;
};

/* The search is more eager at first, and that has halved after so many examples. */
#define YOUTH 1500.0

/* Set what it borrows, and zero the rest. */
struct search {
    const struct learner_settings *settings;
    const struct start *start;
    const domain *domain;
    const struct structure *structure;
    const struct stretch *round;
    struct random *random;
    struct window *window;
    struct model *model;
    struct guard *guard;

    VEC(struct trial) trials;
    double mean_loss;     /* nats per example, lately */
    double division_rate; /* how often rows were clearly worth dividing, less the first guess */
    double search_credit, look_ahead_credit, simplify_credit; /* work that each may still do */
    uint64_t look_ahead_turn, simplify_turn;
    uint64_t refined_at;
    uint64_t refit_at; /* when the next is due */
    struct scratch scratch;
};

/* The window's informative sample, which is drawn when a round first needs it. */
static inline const sample *search_informative(struct search *search)
{
    if (!search->scratch.all_is_informative) {
        sample_informative(&search->scratch.all, search->window, search->settings->miss_cost);
        search->scratch.all_is_informative = true;
    }
    return &search->scratch.all;
}

#endif
