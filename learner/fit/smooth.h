/*
 * A table over one column whose cells borrow strength from each other. Numbers follow a line in
 * their normal scores plus a random walk, and categories scatter around the mean; the evidence
 * chooses how far. Cells that end up much alike then share a row.
 */
#ifndef LEARNER_FIT_SMOOTH_H
#define LEARNER_FIT_SMOOTH_H

#include "learner/fit/tree.h"

/* `tree` has been grown on the same points and this column alone, and is the first guess. */
struct draft smooth_draft(struct fitter *fitter, const struct tree *tree, uint32_t at,
                          const struct point *points, size_t count);

/* Roughly the merit that such a table would have, from the column's histogram alone. */
double smooth_promise(const histogram *cells, double inflation);

#endif
