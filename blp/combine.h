/* Combining rules: how the rows that several ground clauses give for one atom become one
 * distribution. Each is a fold, so its cost is linear in the number of rows.
 *
 * noisy_or and max rank the outcomes in the order of the domain, the first being "off". */
#ifndef BLP_COMBINE_H
#define BLP_COMBINE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum blp_combining_rule {
    BLP_UNCOMBINED, /* none declared: only one ground clause may apply */
    BLP_LOG_ODDS,   /* P(v) is proportional to base(v) times the product of row(v) / base(v) */
    BLP_NOISY_OR,   /* each row draws an outcome, and the highest wins */
    BLP_MAX,        /* P(v or higher) is the greatest that any row gives it */
    BLP_AVERAGE,
};

/* The rules as programs spell them, ending in NULL. */
extern const char *const BLP_RULE_NAMES[];

struct blp_combiner {
    enum blp_combining_rule rule;
    size_t outcomes;
    bool reversed;      /* the domain is written {true, false} */
    const double *base; /* for log_odds; NULL means uniform */
};

/* The outcome of a rank, and equally the rank of an outcome. */
static inline size_t blp_ranked(const struct blp_combiner *combiner, size_t rank)
{
    return combiner->reversed ? combiner->outcomes - 1 - rank : rank;
}

/* A state has one number for each outcome. */
void blp_combine_start(const struct blp_combiner *combiner, double *state);
void blp_combine_add(const struct blp_combiner *combiner, double *state, const double *row);
/* Turns the state into the distribution. False if the rows rule out every outcome. */
bool blp_combine_finish(const struct blp_combiner *combiner, double *state);

/* Infinite at 0 and 1. */
static inline double blp_logit(double probability)
{
    return log(probability / (1 - probability));
}

static inline double blp_sigmoid(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

#endif
