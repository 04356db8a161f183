/* How far rows that come in runs overstate the evidence about a column. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "learner/fit/fitter.h"

enum { BLOCKS = 40, SHORTEST_BLOCK = 8 };

/* Of the measured inflation. The guard and the calibration answer for the rest. */
static const double INFLATION_SHARE = 0.3;

/* Statistics of time are many and much alike, so the best column is flattered more once there are
 * any. */
static const double STATISTICS_SHARE = 2;

/* Each point's signal, less their mean. The caller frees them. */
static float *signals_of(const struct fitter *fitter, const struct column *column)
{
    const sample *points = fitter->points;
    float *signals = mem_alloc_unzeroed((points->count + 1) * sizeof *signals);
    uint64_t sum = 0;
    for (size_t i = 0; i < points->count; i++) {
        signals[i] = cell_signal(column->cells[points->items[i].slot]);
        sum += (uint32_t)signals[i];
    }
    float mean = (float)sum / (float)points->count;
    for (size_t i = 0; i < points->count; i++) {
        signals[i] -= mean;
    }
    return signals;
}

/* Sums of the signal and of the signal times the error, and of their squares. */
typedef float four_sums __attribute__((vector_size(4 * sizeof(float))));

/* The variance of sums over blocks of time, over what independent rows would give: the lesser of
 * that of the signal and that of its score. Differences between neighbouring blocks leave out a
 * mean, which is what the column has to say. The second result is for the signal folded about its
 * middle, which sees runs of values that are far out on either side. */
static void measure_in_time(const struct fitter *fitter, const float *signals, double *inflations)
{
    size_t count = fitter->points->count;
    size_t length = count / BLOCKS > SHORTEST_BLOCK ? count / BLOCKS : SHORTEST_BLOCK;
    double squares[4] = {1e-9, 1e-9, 1e-9, 1e-9};
    double steps[4] = {0};
    four_sums before = {0};
    for (size_t first = count % length; first < count; first += length) {
        four_sums sums = {0};
        four_sums own_squares = {0};
        for (size_t i = first; i < first + length; i++) {
            float folded = fabsf(signals[i]) - (CUTS_MAX + 1) / 4.0F;
            four_sums terms = {signals[i], signals[i] * fitter->errors[i], folded,
                               folded * fitter->errors[i]};
            sums += terms;
            own_squares += terms * terms;
        }
        for (size_t k = 0; k < 4; k++) {
            squares[k] += own_squares[k];
            steps[k] +=
                first >= length ? (double)(sums[k] - before[k]) * (sums[k] - before[k]) / 2 : 0;
        }
        before = sums;
    }
    for (size_t k = 0; k < 2; k++) {
        inflations[k] = fmin(steps[2 * k] / squares[2 * k], steps[2 * k + 1] / squares[2 * k + 1]);
    }
}

/* The column that numbers the entities which the feature is about, or NULL. */
static const struct column *entities_of_column(const struct window *window,
                                               const struct feature *feature)
{
    const char *role = feature_is_statistic(feature)      ? feature->measure.statistic.role
                       : feature->kind == FEATURE_HISTORY ? feature->text.field
                                                          : NULL;
    for (size_t at = 0; role != NULL && at < window->columns.count; at++) {
        const struct column *other = &window->columns.items[at];
        const struct named_statistic *statistic =
            other->feature != NULL ? &other->feature->measure.statistic : NULL;
        size_t length =
            statistic != NULL && statistic->is.kind == STAT_ENTITY ? strlen(statistic->role) : 0;
        if (length > 0 && other->numbers != NULL && strncmp(role, statistic->role, length) == 0 &&
            (role[length] == '\0' || (role[length] == '.' && !feature_is_statistic(feature)))) {
            return other;
        }
    }
    return NULL;
}

/* The same for sums over one entity's rows in a long stretch of time. A statistic changes slowly
 * within an entity, so a narrow range of it can single out one that had a run of anomalies. */
static double measure_in_entities(const struct fitter *fitter, const float *signals,
                                  const struct column *entities)
{
    enum { GROUPS = 4096, STRETCHES = 4, FEW_ENTITIES_STRETCHES = 16 };
    const sample *points = fitter->points;
    size_t length =
        1 +
        points->count / (entities->cuts.count < CUTS_MAX / 2 ? FEW_ENTITIES_STRETCHES : STRETCHES);
    struct {
        float sum, count;
    } *groups = mem_alloc(GROUPS, sizeof *groups);
    double total = 0;
    double squares = 1e-9;
    for (size_t first = 0; first < points->count; first += length) {
        for (size_t i = first; i < first + length && i < points->count; i++) {
            uint32_t slot = points->items[i].slot;
            float score = signals[i] * fitter->errors[i];
            size_t group =
                ((cell_is_number(entities->cells[slot]) ? (size_t)(int32_t)entities->numbers[slot]
                                                        : slot) +
                 977 * first) %
                GROUPS;
            groups[group].sum += score;
            groups[group].count++;
            total += score;
            squares += score * score;
        }
    }
    double between = 0;
    for (size_t group = 0; group < GROUPS; group++) {
        double excess = groups[group].sum - groups[group].count * (total / (double)points->count);
        between += excess * excess;
    }
    free(groups);
    return between / squares;
}

static double measure(const struct fitter *fitter, const struct column *column)
{
    const struct column *entities = entities_of_column(fitter->window, column->feature);
    float *signals = signals_of(fitter, column);
    double in_time[2];
    measure_in_time(fitter, signals, in_time);
    double inflation = fitter->window->statistics > 0
                           ? 1 + STATISTICS_SHARE * (fmax(in_time[0], in_time[1]) - 1)
                           : INFLATION_SHARE * in_time[0];
    inflation =
        fmax(inflation, entities != NULL ? measure_in_entities(fitter, signals, entities) : 1);
    free(signals);
    return fmax(1, inflation);
}

double fitter_inflation(struct fitter *fitter, uint32_t column)
{
    while (fitter->inflations.count <= column) {
        VEC_PUSH(&fitter->inflations, 0);
    }
    if (fitter->errors == NULL) {
        fitter->errors = mem_alloc(fitter->points->count, sizeof *fitter->errors);
        for (size_t i = 0; i < fitter->points->count; i++) {
            const struct point *point = &fitter->points->items[i];
            const struct window_row *row = &fitter->window->rows[point->slot];
            fitter->errors[i] =
                point->weight * (1 - row->taint) * (point->label - row->first_probability);
        }
    }
    double *inflation = &fitter->inflations.items[column];
    *inflation =
        *inflation > 0 ? *inflation : measure(fitter, &fitter->window->columns.items[column]);
    return *inflation;
}
