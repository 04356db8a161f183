/* How good a list of scores was. */
#ifndef CLI_OFFLINE_METRICS_H
#define CLI_OFFLINE_METRICS_H

#include <stdbool.h>
#include <stddef.h>

struct outcome {
    double score;
    bool anomaly;
};

/* NaN where a figure is undefined. */
struct metrics {
    size_t positives;
    double auc;               /* ties count a half */
    double average_precision; /* tied scores share one threshold */
    double log_loss;          /* with scores held 1e-6 from 0 and 1 */
};

/* Reorders `outcomes`. */
struct metrics metrics_measure(struct outcome *outcomes, size_t count);

#endif
