/*
 * The block bet, for a field that wanders. Time is cut into blocks, and each block's level is taken
 * out. The bet is that what is left of the field follows the errors in its own block better than in
 * the blocks nearby. docs/guard.md has the proof.
 */
#ifndef LEARNER_GUARD_BLOCKS_H
#define LEARNER_GUARD_BLOCKS_H

#include "learner/guard/series.h"

/* The logarithm of a factor whose mean is at most 1 if blocks less their levels are exchangeable.
 * It stops once that reaches the bar, which a martingale may.
 */
double block_bet(const struct series *series, struct division division, double bar);

/* For blocks of one length, each as `parts` sums. The factor's mean is exactly 1 over all ways to
 * deal the blocks of `values` within each run of neighbours. */
double block_bet_on(const float *errors, const float *values, size_t blocks, size_t parts,
                    double bar);

#endif
