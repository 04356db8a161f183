#include "learner/guard/bet.h"

#include <stdint.h>

#include "base/memory.h"
#include "base/sort.h"
#include "blp/combine.h"

/* Weights are rounded to a few levels, which makes the mean over the remaining rows cheap. */
enum { LEVELS_EACH_SIDE = 8, LEVELS = 2 * LEVELS_EACH_SIDE + 1 };

static double fit(const struct bet_row *row)
{
    return row->anomaly ? row->log_odds : -row->log_odds;
}

/* Worst fitted first: they have the most to say, and the most rows left to be compared with. Ties
 * stay as they came, which is without regard to the field. The caller frees it. */
static uint64_t *order_of_visits(const struct bet_row *rows, size_t count)
{
    uint64_t *order = mem_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint64_t)sort_key_of((float)fit(&rows[i])) << 32 | i;
    }
    sort_by_upper_half(order, count);
    return order;
}

static size_t level_of(double weight, double spacing)
{
    return (size_t)lround(weight / spacing + LEVELS_EACH_SIDE);
}

double bet_settle(const struct bet_row *rows, size_t count)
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

    uint64_t *order = order_of_visits(rows, count);
    double log_factor = 0;
    for (size_t i = 0; i < count; i++) {
        const struct bet_row *row = &rows[(uint32_t)order[i]];
        double odds_against = exp(-fit(row));
        size_t own = level_of(row->weight, spacing);
        double own_chance = 0;
        double sum = 0;
        for (size_t level = 0; level < LEVELS; level++) {
            if (remaining[level] > 0) {
                /* The chance of the row's true label if its value had this level. */
                double chance =
                    1 / (1 + odds_against * lift[row->anomaly ? LEVELS - 1 - level : level]);
                sum += remaining[level] * chance;
                own_chance = level == own ? chance : own_chance;
            }
        }
        log_factor += log(own_chance * (double)(count - i) / sum);
        remaining[own]--;
    }
    free(order);
    return log_factor;
}
