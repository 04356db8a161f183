/* Combining rules: how the rows that several ground clauses give for one atom become one
 * distribution. */
#ifndef BLP_COMBINE_H
#define BLP_COMBINE_H

#include <math.h>

enum blp_combining_rule { BLP_LOG_ODDS };

/* The rules as programs spell them, ending in NULL. */
extern const char *const BLP_RULE_NAMES[];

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
