/* Finds the one other field that says most of a number, so that a usual value in an unusual company
 * is noticed. */
#ifndef NOVELTY_GUIDE_H
#define NOVELTY_GUIDE_H

#include "novelty/marginal.h"

/* Among `others`, which may include itself. It gets none unless one explains half its variance. */
void guide_fit(struct marginal *marginal, struct marginal *const *others, size_t count,
               size_t rows);

/* The residual is the number less the level, over the spread. The level is NaN for an unknown code.
 */
struct group guide_expect(const struct guide *guide, double other);

#endif
