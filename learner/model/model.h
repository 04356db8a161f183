/* The live program: a base rate and clauses whose weights add up in log-odds. */
#ifndef LEARNER_MODEL_MODEL_H
#define LEARNER_MODEL_MODEL_H

#include "learner/model/fork.h"
#include "learner/settings/settings.h"

/* The columns that a clause tests, in order of first use from its root. */
struct body {
    size_t count;
    uint32_t columns[CONTEXT_MAX_DEPTH];
};

struct clause {
    struct fork *root;
    struct drift drift;
    struct body body; /* derived from the forks */
};

/* A cell that the situation at hand passes through. */
struct visit {
    size_t clause;
    struct fork *fork;
    struct cell *cell;
};

struct model {
    struct weight base;
    bool base_is_fixed;
    struct drift base_drift;
    struct attention attention; /* of the empty context */
    VEC(struct clause) clauses;
    VEC(struct visit) visits; /* scratch */
};

void model_init(struct model *model);
void model_free(struct model *model, struct window *window);

/* These work on the window's readings. model_learn returns the log-odds from before the update.
 * `offset` is what an expert's kept clauses add. */
double model_learn(struct model *model, struct window *window, double offset, bool anomaly,
                   uint64_t label_delay);
void model_unlearn(struct model *model, struct window *window, double offset, bool anomaly);

/* Adds to the base log-odds, keeping them within their bounds. */
void model_shift_base(struct model *model, double change);
void model_add_clause(struct model *model, struct fork *root);
void model_drop_clause(struct model *model, size_t clause, struct window *window);
bool model_uses(const struct model *model, uint32_t column);
bool model_has_curve(const struct model *model, uint32_t column);

/* Call it after a clause gains or loses a fork. */
void clause_find_body(struct clause *clause);
bool body_has(const struct body *body, uint32_t column);
/* False if the body is full and lacks the column. */
bool body_add(struct body *body, uint32_t column);

void model_archive(struct archive *archive, struct model *model, struct window *window);

/* Features bring variables of their own, and a clause has room for only so many. */
static inline uint64_t body_limit(const struct learner_settings *settings,
                                  const struct window *window)
{
    uint64_t most = window->derived > 0
                        ? (BLP_MAX_VARIABLES - BLP_MAX_ARITY - 10) / (settings->max_links + 1)
                        : BLP_MAX_COLUMNS;
    return settings->max_body < most ? settings->max_body : most;
}

#endif
