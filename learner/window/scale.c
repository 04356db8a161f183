#include "learner/window/scale.h"

#include <math.h>

/* Steps this wide, in standard deviations, lose a twelfth of its square from a line's variance. */
static const double STEP_WIDTH = 0.45;
enum { EDGES_EACH_SIDE = SCALE_MAX_STEPS / 2 - 1 };

/* Tukey's lambda distribution at 0.14 is within 1% of the normal, and its quantiles integrate. */
static double normal_quantile(double share)
{
    return 4.91 * (pow(share, 0.14) - pow(1 - share, 0.14));
}

static double quantile_integral(double share)
{
    return 4.91 * (pow(share, 1.14) + pow(1 - share, 1.14)) / 1.14;
}

static void pad(struct scale *scale)
{
    for (size_t i = scale->steps > 0 ? scale->steps - 1 : 0; i < SCALE_MAX_STEPS; i++) {
        scale->edges[i] = INFINITY;
    }
}

void scale_choose(struct scale *scale, const struct cuts *cuts, const double *values, size_t count)
{
    double shares[CUTS_MAX];
    double places[CUTS_MAX];
    for (size_t cut = 0, below = 0; cut < cuts->count; cut++) {
        while (below < count && values[below] <= cuts->at[cut]) {
            below++;
        }
        shares[cut] = (double)below / (double)count;
        places[cut] = normal_quantile(shares[cut]) / STEP_WIDTH;
    }
    *scale = (struct scale){0};
    double from = 0;
    for (size_t edge = 0, cut = 0; cuts->count > 0 && edge < SCALE_MAX_STEPS; edge++) {
        double place = (double)edge - EDGES_EACH_SIDE;
        while (cut + 1 < cuts->count && place > (places[cut] + places[cut + 1]) / 2) {
            cut++;
        }
        double to = place > EDGES_EACH_SIDE ? 1 : shares[cut];
        if (to > from) {
            scale->scores[scale->steps] =
                (quantile_integral(to) - quantile_integral(from)) / (to - from);
            scale->edges[scale->steps++] = cuts->at[cut];
            from = to;
        }
    }
    scale->steps = scale->steps < SCALE_MIN_STEPS ? 0 : scale->steps;
    pad(scale);
}

void scale_archive(struct archive *archive, struct scale *scale)
{
    scale->steps = archive_small(archive, (unsigned)scale->steps, SCALE_MAX_STEPS);
    archive_require(archive, scale->steps == 0 || scale->steps >= SCALE_MIN_STEPS);
    for (size_t i = 0; i < scale->steps; i++) {
        archive_within(archive, &scale->scores[i], -5, 5);
    }
    for (size_t i = 0; i + 1 < scale->steps; i++) {
        archive_double(archive, &scale->edges[i]);
        archive_require(archive, isfinite(scale->edges[i]) &&
                                     (i == 0 || scale->edges[i] >= scale->edges[i - 1]));
    }
    if (archive_loading(archive)) {
        pad(scale);
    }
}
