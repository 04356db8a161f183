#include "learner/guard/bet.h"

#include "base/memory.h"
#include "blp/combine.h"

/* Weights are rounded to a few levels, which makes the mean over the remaining rows cheap. */
enum { LEVELS_EACH_SIDE = 8, LEVELS = 2 * LEVELS_EACH_SIDE + 1 };

static double fit(const struct bet_row *row)
{
    return row->anomaly ? row->log_odds : -row->log_odds;
}

/* Worst fitted first: they have the most to say, and the most rows left to be compared with. */
static int compare_fit(const void *left, const void *right)
{
    const struct bet_row *first = left;
    const struct bet_row *second = right;
    if (fit(first) != fit(second)) {
        return fit(first) < fit(second) ? -1 : 1;
    }
    return (first->position > second->position) - (first->position < second->position);
}

static size_t level_of(double weight, double spacing)
{
    return (size_t)lround(weight / spacing + LEVELS_EACH_SIDE);
}

double bet_settle(struct bet_row *rows, size_t count)
{
    /* The spacing depends on which weights occur, not on which rows have them. */
    double spacing = 1e-9;
    for (size_t i = 0; i < count; i++) {
        spacing = fmax(spacing, fabs(rows[i].weight) / LEVELS_EACH_SIDE);
    }
    double remaining[LEVELS] = {0};
    double lift[LEVELS];
    for (size_t level = 0; level < LEVELS; level++) {
        lift[level] = exp(((double)level - LEVELS_EACH_SIDE) * spacing);
    }
    for (size_t i = 0; i < count; i++) {
        remaining[level_of(rows[i].weight, spacing)]++;
    }

    mem_sort(rows, count, sizeof *rows, compare_fit);
    double log_factor = 0;
    for (size_t i = 0; i < count; i++) {
        double odds_against = exp(-fit(&rows[i]));
        size_t own = level_of(rows[i].weight, spacing);
        double own_chance = 0;
        double sum = 0;
        for (size_t level = 0; level < LEVELS; level++) {
            if (remaining[level] > 0) {
                /* The chance of the row's true label if its value had this level. */
                double chance =
                    1 / (1 + odds_against * lift[rows[i].anomaly ? LEVELS - 1 - level : level]);
                sum += remaining[level] * chance;
                own_chance = level == own ? chance : own_chance;
            }
        }
        log_factor += log(own_chance * (double)(count - i) / sum);
        remaining[own]--;
    }
    return log_factor;
}
