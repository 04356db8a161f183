#include "novelty/tails.h"

#include <math.h>
#include <stdlib.h>

/* Each knot has this share of the one before it beyond it: 22% at the shoulder, and 4% at the edge.
 */
static const double KNOT_RATIO = 0.66;
enum { SHOULDER = 2, EDGE = 6, FURTHER = 3, LAST = TAIL_KNOTS - 1 };

/* Nats by which the exponential tail may exceed what the sample shows. */
static const double SLACK = 3;
/* Nats, roughly, for each time that a value's distance from the median is e times the sample's
 * greatest. */
static const double OUTSIDE = 6;
/* Surprise at a rare code grows as that at a number does in the exponential tail. */
static const double RARE_FACTOR = 1.5;
/* The surprise at the edge, where there are no ties. */
static const double EDGE_NATS = 3;
/* A code that a third of the traffic has is no surprise. */
static const double COMMON_NATS = 1;
/* Beyond so many of its scales, the exponential tail gives way to a power law. */
static const double BEND = 12;

/* `sign` is -1 for the lower tail. */
static void fit_side(struct tail *tail, const double *sorted, size_t count, int sign)
{
    const double *end = sign > 0 ? sorted + count - 1 : sorted;
    double beyond = (double)count / 2;
    for (size_t knot = 0; knot < TAIL_KNOTS; knot++) {
        ptrdiff_t first =
            knot == 0 ? (ptrdiff_t)(count - 1 + (sign < 0)) / 2 : (ptrdiff_t)fmax(0, beyond - 0.5);
        ptrdiff_t last = first;
        double value = end[-sign * first];
        while (first > 0 && end[-sign * (first - 1)] == value) {
            first--;
        }
        while (last + 1 < (ptrdiff_t)count && end[-sign * (last + 1)] == value) {
            last++;
        }
        tail->knots[knot] = sign * value;
        tail->at[knot] = logf((float)(count + 1) / (float)(last + 2));
        tail->past[knot] = logf((float)(count + 1) / (float)(first + 1));
        beyond *= KNOT_RATIO;
    }
}

void tails_fit(struct tails *tails, const double *sorted, size_t count)
{
    fit_side(&tails->high, sorted, count, 1);
    fit_side(&tails->low, sorted, count, -1);
}

static double by_rank(const struct tail *tail, double value)
{
    size_t below = 0;
    for (size_t step = TAIL_KNOTS / 2; step > 0; step /= 2) {
        below += tail->knots[below + step] < value ? step : 0;
    }
    if (below == LAST) {
        return tail->past[LAST];
    }
    double part = (value - tail->knots[below]) / (tail->knots[below + 1] - tail->knots[below]);
    return tail->past[below] + part * (tail->at[below + 1] - tail->past[below]);
}

/* The distance over which the tail thins by a factor of e, where that is least. 0 if it has ties
 * alone. */
static double scale_of(const struct tail *tail)
{
    double inner = tail->knots[EDGE] - tail->knots[SHOULDER];
    double outer = tail->knots[EDGE + FURTHER] - tail->knots[SHOULDER + FURTHER];
    return (outer > 0 && outer < inner ? outer : inner) / ((SHOULDER - EDGE) * log(KNOT_RATIO));
}

/* Ranks alone would make the last of an even spread as odd as a value far from all others. So
 * beyond the edge, the tail is taken to fall off as it does up to there. Heavy tails do not, so the
 * ranks still set a limit. */
static double side_surprise(const struct tail *tail, double value)
{
    const double *knots = tail->knots;
    double ranked = by_rank(tail, value);
    if (value <= knots[EDGE]) {
        return ranked;
    }
    double limit = ranked + SLACK;
    if (value > knots[LAST] && knots[LAST] > knots[0]) {
        limit += OUTSIDE * log((value - knots[0]) / (knots[LAST] - knots[0]));
    }
    double scale = scale_of(tail);
    return fmin(limit,
                scale > 0 ? tail->at[EDGE] + BEND * log1p((value - knots[EDGE]) / scale / BEND)
                : value > knots[LAST] ? limit
                                      : ranked + (RARE_FACTOR - 1) * fmax(0, ranked - EDGE_NATS));
}

double tails_surprise(const struct tails *tails, double value)
{
    return value > tails->high.knots[0]   ? side_surprise(&tails->high, value)
           : -value > tails->low.knots[0] ? side_surprise(&tails->low, -value)
                                          : fmaxf(tails->high.at[0], tails->low.at[0]);
}

struct usual_range tails_usual(const struct tails *tails)
{
    return (struct usual_range){-tails->low.knots[EDGE], tails->high.knots[EDGE]};
}

/* Of codes that came so many times, given the rows whose code came at most each number of times.
 * Counts within a factor of two may differ by chance, so codes that are all alike are no surprise.
 */
static double code_surprise(const size_t *rows_up_to, size_t count, size_t times)
{
    size_t alike = rows_up_to[2 * times + 1 < count ? 2 * times + 1 : count];
    return RARE_FACTOR * fmax(0, log((double)(count + 1) / (double)(alike + 1)) - COMMON_NATS);
}

void codes_fit(struct code_counts *counts, const double *sorted, size_t count)
{
    size_t *rows_up_to = mem_alloc(count + 1, sizeof *rows_up_to);
    counts->seen.count = 0;
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end == count || sorted[end] != sorted[first]) {
            VEC_PUSH(&counts->seen,
                     (struct code_count){(uint32_t)sorted[first], .share = (float)(end - first)});
            rows_up_to[end - first] += end - first;
            first = end;
        }
    }
    for (size_t times = 1; times <= count; times++) {
        rows_up_to[times] += rows_up_to[times - 1];
    }
    for (size_t i = 0; i < counts->seen.count; i++) {
        struct code_count *seen = &counts->seen.items[i];
        seen->surprise = (float)code_surprise(rows_up_to, count, (size_t)seen->share);
        seen->share /= (float)count;
    }
    counts->unseen = code_surprise(rows_up_to, count, 0);
    free(rows_up_to);
}

const struct code_count *codes_find(const struct code_counts *counts, double code)
{
    const struct code_count *found = counts->seen.items;
    for (size_t count = counts->seen.count; count > 1; count -= count / 2) {
        size_t half = count / 2;
        found += found[half].code <= code ? half : 0;
    }
    return counts->seen.count > 0 && found->code == code ? found : NULL;
}
