#include "learner/guard/shuffle.h"

#include <math.h>
#include <stdlib.h>

enum { QUANTILES = 6, FEW_GROUPS = 12 };
/* A bet that promises fewer nats is not played. */
static const double HOPELESS = 4;
/* The surprises of each kind that a group starts with. */
static const double DOUBT = 0.6;
static const double DOUBT_AMONG_MANY = 2;

/* What the rows so far say of a group. Each pair is for normal rows and for anomalies. */
struct group {
    double surprises[2]; /* the errors on such rows */
    double lifts[2];     /* by how much that makes a typical one likelier */
    double remaining;    /* values that have not been dealt */
};

/* Each label's errors, weighted by themselves. */
static void find_typical(const struct series *series, double *typical)
{
    double sums[2][2] = {{0, 1e-9}, {0, 1e-9}};
    for (size_t i = 0; i < series->count; i++) {
        sums[series->errors[i] > 0][0] += series->errors[i] * series->errors[i];
        sums[series->errors[i] > 0][1] += fabsf(series->errors[i]);
    }
    for (size_t side = 0; side < 2; side++) {
        typical[side] = fmax(1e-9, fmin(0.999, sums[side][0] / sums[side][1]));
    }
}

/* A row bets its group's lift, over the mean lift of the values that have not been dealt. One with
 * less than the typical error bets only that share. */
double shuffle_groups(const struct series *series, const uint16_t *groups, size_t span)
{
    struct group *all = mem_alloc(span, sizeof *all);
    double doubt = span > CELL_FIRST_CATEGORY + FEW_GROUPS ? DOUBT_AMONG_MANY : DOUBT;
    double typical[2];
    find_typical(series, typical);
    for (size_t i = 0; i < span; i++) {
        all[i] = (struct group){{doubt, doubt}, {1, 1}, 0};
    }
    double log_factor = 0;
    double factor = 1;
    for (size_t first = 0, end = 0; first < series->count; first = end) {
        double sums[2] = {0};
        for (; end < series->count && series->threads[end] == series->threads[first]; end++) {
            struct group *group = &all[groups[series->cells[end]]];
            group->remaining++;
            sums[0] += group->lifts[0];
            sums[1] += group->lifts[1];
        }
        for (size_t i = first; i < end; i++) {
            struct group *group = &all[groups[series->cells[i]]];
            bool anomaly = series->errors[i] > 0;
            double size = fabsf(series->errors[i]);
            double kept = size < typical[anomaly] ? typical[anomaly] - size : 0;
            double left = (double)(end - i);
            factor *= (kept + size * group->lifts[anomaly] + 1e-30) * left /
                      ((kept + 1e-30) * left + size * sums[anomaly]);
            if (factor > 1e100 || factor < 1e-100) {
                log_factor += log(factor);
                factor = 1;
            }
            group->surprises[anomaly] += size;
            for (size_t side = 0; side < 2; side++) {
                double lift =
                    group->surprises[side] / (typical[side] * group->surprises[!side] +
                                              (1 - typical[side]) * group->surprises[side]);
                sums[side] += lift * (group->remaining - 1) - group->lifts[side] * group->remaining;
                group->lifts[side] = lift;
            }
            group->remaining--;
        }
    }
    free(all);
    return log_factor + log(factor);
}

/* Numbers by quantile, and each other value by itself. Returns how many cells occur. */
static size_t group_by_quantile(const struct series *series, uint16_t *groups)
{
    size_t *rows = mem_alloc(series->span, sizeof *rows);
    size_t numbers = 1;
    for (size_t i = 0; i < series->count; i++) {
        rows[series->cells[i]]++;
        numbers += cell_is_number(series->cells[i]);
    }
    size_t occurring = 0;
    size_t below = 0;
    for (uint32_t cell = 0; cell < series->span; cell++) {
        groups[cell] =
            (uint16_t)(cell_is_number(cell)
                           ? CELL_FIRST_BIN + QUANTILES * (below + rows[cell] / 2) / numbers
                           : cell);
        below += cell_is_number(cell) ? rows[cell] : 0;
        occurring += rows[cell] > 0;
    }
    free(rows);
    return occurring;
}

double shuffle_bet(const struct series *series)
{
    uint16_t *groups = mem_alloc(series->span, sizeof *groups);
    size_t occurring = group_by_quantile(series, groups);
    struct division division = series_divide(series);
    /* Not playing only loses. */
    if (division.promise < HOPELESS && occurring < FEW_GROUPS + CUTS_MAX) {
        free(groups);
        return -INFINITY;
    }
    double best = shuffle_groups(series, groups, series->span);
    if (occurring > 2) {
        for (uint32_t cell = 0; cell < series->span; cell++) {
            groups[cell] = cell >= division.first && cell <= division.last;
        }
        best = fmax(best, shuffle_groups(series, groups, 2) - division.choice) - M_LN2;
    }
    free(groups);
    return best;
}
