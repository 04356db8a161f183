/* One fit in progress. Private to the files beside it. */
#ifndef LEARNER_SEARCH_FIT_H
#define LEARNER_SEARCH_FIT_H

#include "learner/fit/fitter.h"
#include "learner/search/search.h"

/* The points have the odds of the model as it stands, without the latest labels or calibration. */
struct fit {
    struct search *search;
    struct model *model;
    struct window *window;
    slot_list order;
    sample points;
    struct fitter fitter;
    VEC(uint32_t *) rows; /* by clause: each point's row */
    struct body latest;   /* of the clause on the latest labels, which has been taken out */
    bool is_thorough;     /* it also searches for clauses of several columns */
    size_t steps;         /* literals added and removed so far, where that is limited */
    double loss;
    size_t looks_within; /* that the guard has taken at parts */
    float *
        scores; /* by slot, from the program as the fit found it; NULL until the guard needs them */
    VEC(uint32_t) usable; /* columns that clauses may have */
};

/* It must not move. */
void fit_open(struct fit *fit, struct search *search);
void fit_close(struct fit *fit);

/* After the points' weights or odds have changed. */
void fit_settle(struct fit *fit);

/* Adds so many times a clause's effects to the points' log-odds. */
void fit_scale(struct fit *fit, size_t at, double times);
void fit_scale_draft(struct fit *fit, const struct draft *draft, double times);

/* Takes a clause out of the points' odds, but leaves it in the model. */
void fit_withdraw(struct fit *fit, size_t clause);

/* Takes over the draft, in place of one that has been withdrawn or as the last. */
void fit_install(struct fit *fit, size_t at, struct draft *draft);

/* For one that has been withdrawn. */
void fit_drop(struct fit *fit, size_t clause);

bool fit_may_use(const struct fit *fit, uint32_t column);

/* After a column has been cleared or made. */
void fit_list_usable(struct fit *fit);

/* For the guard. */
struct evidence fit_evidence(struct fit *fit);

/* Whether the domain knowledge allows the program to gain the body. */
bool fit_allows(void *fit, const struct body *body);

double fit_literal_price(const struct fit *fit);

/* Up to two bodies that make way for up to two others. The rest are NULL. */
struct change {
    const struct body *from[2], *to[2];
};

/* Whether a change that saves so many nats may be made now. If so, it must be. */
bool pace_allows(struct fit *fit, struct change change, double gain);
/* The most literals for a body that has `had`. */
uint64_t pace_body_limit(const struct fit *fit, uint64_t had, uint64_t limit);

/* So many anomalies among novel items are worth a fit, and a look at what they were picked for. */
enum { TELLING_ANOMALIES = 8 };

/* The steps of a fit, in their order. */
void set_aside_columns(struct fit *fit);
void forget_the_outdated(struct fit *fit);
void revise_clauses(struct fit *fit);
void trim_clauses(struct fit *fit);
void merge_clauses(struct fit *fit);
void scout_since(struct fit *fit,
                 uint64_t since); /* for a field that has only now begun to matter */
void look_at_the_due(struct fit *fit);
void scout_the_novel(struct fit *fit); /* for a field that anomalies have been picked for */
void add_single_columns(struct fit *fit, size_t most);
void widen_clauses(struct fit *fit);
void add_interactions(struct fit *fit);
void add_tree(struct fit *fit);  /* on any of the columns */
void add_rules(struct fit *fit); /* to a program that has no clause */
void start_afresh(struct fit *fit);
double forward_slope(const struct fit *fit);
void print_tables(struct fit *fit,
                  double slope);               /* the points then have the odds that are printed */
void print_clause(struct fit *fit, size_t at); /* given its rows' lifts */
void follow_the_latest(struct fit *fit);
void count_scores(const struct fit *fit, struct alarm_scores *scores);
void choose_threshold(struct fit *fit,
                      const struct alarm_scores *more); /* for the points' scores, and any more */

#endif
