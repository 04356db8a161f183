/* The live program: a base rate, and clauses whose rows add up in log-odds. What it holds is what
 * is printed, and between fits each example nudges the rows that it met. */
#ifndef LEARNER_MODEL_MODEL_H
#define LEARNER_MODEL_MODEL_H

#include "learner/model/clause.h"
#include "learner/settings/settings.h"

/* Zero-initialise, and then set the base. */
struct model {
    double rate;      /* the base rate, as printed */
    double base;      /* its log-odds */
    double reference; /* the log-odds that rows are relative to: an expert's base rate, or else that
                         one */
    double intercept; /* as fitted, beside the rows' effects */
    VEC(struct clause) clauses;
};

void model_free(struct model *model);

/* Rounds and sets the base rate. `reference` is NaN unless an expert's comes first. */
void model_set_base(struct model *model, double log_odds, double reference);

/* Four significant digits of the smaller of p and 1 - p. */
double rounded_probability(double log_odds);

struct model_score {
    double log_odds; /* as the evaluator gives them, bit for bit */
    double steady;   /* those without the latest labels */
};

/* For the window's readings. */
struct model_score model_score(struct model *model, const struct window *window);

/* One step of Bayes on the rows that the last score met, for a label that had been given `steady`
 * and `whole` log-odds. */
void model_nudge(struct model *model, const struct window *window, bool anomaly, double steady,
                 double whole);

/* Takes over the clause. */
void model_add_clause(struct model *model, struct clause *clause);
void model_drop_clause(struct model *model, size_t clause);
void model_clear(struct model *model);
bool model_uses(const struct model *model, uint32_t column);
void model_archive(struct archive *archive, struct model *model, const struct window *window);

/* Features bring variables of their own, and a clause has room for only so many. */
static inline uint64_t body_limit(const struct learner_settings *settings,
                                  const struct window *window)
{
    uint64_t most = window->linked > 0
                        ? (BLP_MAX_VARIABLES - BLP_MAX_ARITY - 10) / (settings->max_links + 1)
                        : BLP_MAX_COLUMNS;
    return settings->max_body < most ? settings->max_body : most;
}

#endif
