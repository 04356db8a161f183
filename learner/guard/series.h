/* One field's values beside the errors of a program that does not use it, in the order of time. */
#ifndef LEARNER_GUARD_SERIES_H
#define LEARNER_GUARD_SERIES_H

#include "learner/window/column.h"

/* Free it with series_free. */
struct series {
    size_t count;
    float *errors;     /* the label less the score, or 0 outside the part that is looked at */
    uint16_t *cells;   /* as in a column */
    double *numbers;   /* where the cell is a number's */
    uint32_t *threads; /* values are compared only within a run of one of these */
    size_t span;       /* of the cells */
};

/* With room for `count` rows, all in one thread. */
struct series series_new(size_t count, size_t span);
void series_free(struct series *series);

/* Without the rows that are outside the part. */
struct series series_part(const struct series *series);

/* Each thread's rows together, still in the order of time. `threads` are from 0 up to `count`. */
struct series series_by_thread(const struct series *series, const uint32_t *threads, size_t count);

/* From such a series, one row for each thread: one of its values, and the sum of its errors. */
struct series series_of_threads(const struct series *by_thread);

/* Numbers the distinct keys from 0, in the order that they first come, and returns how many. */
size_t number_keys(const uint64_t *keys, size_t count, uint32_t *numbers);

/* The cells on one side of a division. */
struct division {
    uint32_t first, last;
    double promise; /* about the nats that it would win */
    double choice;  /* nats to say which of all the divisions it is */
};

/* The threshold or the one value that best tells the errors apart. */
struct division series_divide(const struct series *series);

/* Both of these see the values, and also their distances from the mean, and give the greater. */

/* How far the values within threads come in runs, in standard deviations. */
double series_wandering(const struct series *series);

/* The correlation of each value with the one before it in its thread, less what chance allows. 0 if
 * a few threads have nearly all the rows. */
double series_clustering(const struct series *series, const uint32_t *threads, size_t count);

#endif
