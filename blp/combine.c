#include "blp/combine.h"

const char *const BLP_RULE_NAMES[] = {"", "log_odds", "noisy_or", "max", "average", NULL};

/* The state holds, by outcome: for log_odds a logarithm; for noisy_or and max the chance of that
 * outcome or a higher one; and otherwise a sum. */

void blp_combine_start(const struct blp_combiner *combiner, double *state)
{
    bool from_base = combiner->rule == BLP_LOG_ODDS && combiner->base != NULL;
    for (size_t i = 0; i < combiner->outcomes; i++) {
        state[i] = from_base ? log(combiner->base[i]) : 0;
    }
}

static bool is_ranked(const struct blp_combiner *combiner)
{
    return combiner->rule == BLP_NOISY_OR || combiner->rule == BLP_MAX;
}

void blp_combine_add(const struct blp_combiner *combiner, double *state, const double *row)
{
    double tail = 0;
    for (size_t rank = combiner->outcomes; rank-- > 0;) {
        size_t i = blp_ranked(combiner, rank);
        tail = rank > 0 ? fmin(tail + row[i], 1) : 1;
        if (combiner->rule == BLP_LOG_ODDS) {
            double base = combiner->base != NULL ? combiner->base[i] : 1;
            state[i] += base > 0 ? log(row[i] / base) : 0;
        } else if (is_ranked(combiner)) {
            state[i] =
                combiner->rule == BLP_MAX ? fmax(state[i], tail) : tail + state[i] * (1 - tail);
        } else {
            state[i] += row[i];
        }
    }
}

bool blp_combine_finish(const struct blp_combiner *combiner, double *state)
{
    size_t outcomes = combiner->outcomes;
    double top = -INFINITY;
    for (size_t i = 0; i < outcomes; i++) {
        top = fmax(top, state[i]);
    }
    double sum = 0;
    for (size_t rank = 0; rank < outcomes; rank++) {
        double *chance = &state[blp_ranked(combiner, rank)];
        if (combiner->rule == BLP_LOG_ODDS) {
            *chance = isinf(top) ? 0 : exp(*chance - top);
        } else if (is_ranked(combiner)) {
            double higher = rank + 1 < outcomes ? state[blp_ranked(combiner, rank + 1)] : 0;
            *chance = fmax((rank > 0 ? *chance : 1) - higher, 0);
        }
        sum += *chance;
    }
    for (size_t i = 0; sum > 0 && i < outcomes; i++) {
        state[i] /= sum;
    }
    return sum > 0;
}
