/* How well one split would explain what the program gets wrong on a sample, from histograms of
 * gradient and curvature. */
#ifndef LEARNER_FIT_EVIDENCE_H
#define LEARNER_FIT_EVIDENCE_H

#include "learner/fit/histogram.h"
#include "learner/model/fork.h"

/* The window's residuals come from older programs, so a fitted cell is trusted less than its count
 * suggests. */
#define WINDOW_TRUST 0.6
/* The quadratic G^2 / 2H overrates a few surprises, so |G| / 3 is added to H, as in Bernstein's
 * bound. */
#define SEARCH_CAUTION (1.0 / 3)

enum search_goal {
    GOAL_SPLIT,  /* the split with the most evidence */
    GOAL_CLAUSE, /* the same, or a curve */
    GOAL_FIT,    /* the split with the best fit */
};

struct finding {
    struct split split;
    double prior_variance;
    double fit;      /* nats gained on the sample itself */
    double evidence; /* log Bayes factor against no split */
    size_t cells;
    double caution; /* this share of a gradient's size counts as curvature */
};

/* The column's best split. Fit and evidence are -infinity if nothing divides the sample. A curve's
 * scale is the column's, and lasts until that is cut again. */
struct finding evidence_search(struct histogram *histogram, const struct window *window,
                               uint32_t column, const sample *rows, enum search_goal goal);

/* A fork for the split, fitted to the sample. The caller frees it. Refreshes the finding. */
struct fork *evidence_fit(struct histogram *histogram, struct window *window,
                          struct finding *finding, const sample *rows);

/* The better of a curve and one threshold, for a column with a scale. The rows' gradients mostly
 * repeat a table that was fitted before, so they are taken without caution. */
struct finding evidence_reshape(const struct window *window, uint32_t column, const sample *rows);

#endif
