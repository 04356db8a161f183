/* The shuffle bet. docs/guard.md has the proof.
 *
 * A frozen table gives each row's value of a field a weight. The bet is that these weights line up
 * with the labels better than they would if the values were dealt out to the rows at random. */
#ifndef LEARNER_GUARD_BET_H
#define LEARNER_GUARD_BET_H

#include <stdbool.h>
#include <stddef.h>

struct bet_row {
    double log_odds; /* from a program that does not use the field */
    double weight;   /* the frozen table's, for this row's value */
    bool anomaly;
};

/* The logarithm of the factor by which the stake grows. Over all ways of dealing the weights to
 * the rows, the factor's mean is exactly 1. O(count). */
double bet_settle(const struct bet_row *rows, size_t count);

#endif
