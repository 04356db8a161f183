/* A few of a numeric field's cuts, as the steps of a smooth table. Each step has a normal score:
 * the mean that its values would have if the field were standard normal. A line in that score fits
 * a bell-shaped sensor exactly, and is not thrown by a long tail. */
#ifndef LEARNER_WINDOW_SCALE_H
#define LEARNER_WINDOW_SCALE_H

#include "base/archive.h"
#include "learner/window/cuts.h"

enum { SCALE_MIN_STEPS = 4, SCALE_MAX_STEPS = 12 };

struct scale {
    size_t steps; /* 0 if the field has too few distinct values */
    double scores[SCALE_MAX_STEPS];
    double edges[SCALE_MAX_STEPS]; /* each step's upper end, and infinity from the last on */
};

/* `values` are the sorted ones that the cuts were chosen from. */
void scale_choose(struct scale *scale, const struct cuts *cuts, const double *values, size_t count);

static inline uint32_t scale_step(const struct scale *scale, double number)
{
    uint32_t step = 0;
    for (size_t i = 0; i < SCALE_MAX_STEPS; i++) {
        step += scale->edges[i] < number;
    }
    return step;
}

void scale_archive(struct archive *archive, struct scale *scale);

#endif
