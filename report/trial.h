/* A model tried on the recent examples: which of them raise an alarm, and which meet each of the
 * simple tests that its tables suggest. Private to report/. */
#ifndef REPORT_TRIAL_H
#define REPORT_TRIAL_H

#include "learner/monitor/recent.h"

/* A set of examples is a bit for each, in `words` words. Those in one word have the same weight. */
struct trial_test {
    const struct blp_clause *clause;
    const struct blp_literal *literal;
    size_t subject; /* the same for tests of the same column */
    struct blp_pattern pattern;
    bool negated;
    uint64_t *met;
};

struct trial {
    size_t examples, words;
    bool is_unseen; /* the model learned from none of them */
    double *weights;
    uint64_t *all, *alarms, *anomalies;
    VEC(struct trial_test) tests;
    struct arena arena;
};

/* The model has learned from no example after `frozen_at`. False if it reads what the examples do
 * not hold. The trial borrows the model. Free it even on failure. */
bool trial_run(struct trial *trial, const struct frozen *model, uint64_t frozen_at,
               size_t most_examples, const struct recent *recent);
void trial_free(struct trial *trial);

/* An empty one. */
uint64_t *trial_new_set(struct trial *trial);
/* The weight of the examples that are in both sets. */
double trial_weigh(const struct trial *trial, const uint64_t *left, const uint64_t *right);

#endif
