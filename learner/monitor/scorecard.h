/* How the candidate has done on the examples since it was frozen: row by row, and by the size of
 * its score. Zero-initialise. */
#ifndef LEARNER_MONITOR_SCORECARD_H
#define LEARNER_MONITOR_SCORECARD_H

#include "features/evaluator.h"
#include "learner/model/structure.h"
#include "learner/publish/frozen.h"

enum { CALIBRATION_BINS = 12 };

struct row_record {
    uint64_t examples, anomalies;
    double shift; /* the row's log-odds less the base rate's */
};

struct calibration_bin {
    uint64_t examples, anomalies;
    double summed_scores;
};

/* Weighted. */
struct alarm_load {
    double examples, alarms, caught;
};

struct scorecard {
    bodies bodies;               /* of the learned clauses, which are the program's last */
    VEC(struct row_record) rows; /* of their tables, one after another */

    struct alarm_load load;
    double losses[2]; /* weighted nats: its own, and the live program's on the same examples */
    struct calibration_bin calibration[CALIBRATION_BINS];
    struct arena scratch;
};

/* Starts afresh for a program that has just been published from `model`. */
void scorecard_begin(struct scorecard *card, const struct evaluator *program,
                     const struct model *model);
/* Counts the rows afresh, for a program with the same bodies and other rows. */
void scorecard_recount(struct scorecard *card, const struct evaluator *program);
/* Finds the rows that the window's readings match, and counts `label` in them unless it is
 * LABEL_NONE. Returns the program's score, provided that it has no clause of an expert's.
 * `by_labels` gains the log-odds that it owes to the latest labels. */
double scorecard_match(struct scorecard *card, const struct evaluator *program,
                       const struct window *window, enum label label, double *by_labels);
void scorecard_calibrate(struct scorecard *card, double p, bool anomaly);
void scorecard_free(struct scorecard *card);

void scorecard_archive(struct archive *archive, struct scorecard *card,
                       const struct evaluator *program, const struct window *window);

#endif
