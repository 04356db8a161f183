#include "learner/monitor/fragments.h"

#include <math.h>

#include "base/random.h"

/* Atoms looked at, at the very most. */
static const double WORK = 2e7;
enum { MOST_SAMPLES = 200000, FEWEST_SAMPLES = 100 };

/* Steps to the next combination in lexicographic order. False after the last. */
static bool next_combination(size_t *chosen, size_t k, size_t count)
{
    size_t at = k;
    while (at > 0 && chosen[at - 1] == count - k + at - 1) {
        at--;
    }
    if (at == 0) {
        return false;
    }
    for (chosen[at - 1]++; at < k; at++) {
        chosen[at] = chosen[at - 1] + 1;
    }
    return true;
}

static struct fragment_probability count_all(const struct blp_formula *formula,
                                             const struct blp_facts *facts,
                                             const struct blp_term *constants, size_t count,
                                             size_t k)
{
    size_t *chosen = mem_alloc(k, sizeof *chosen);
    struct blp_term *fragment = mem_alloc(k, sizeof *fragment);
    struct fragment_probability result = {.exact = true};
    for (size_t i = 0; i < k; i++) {
        chosen[i] = i;
    }
    do {
        for (size_t i = 0; i < k; i++) {
            fragment[i] = constants[chosen[i]];
        }
        result.probability += blp_formula_holds(formula, facts, fragment, k);
        result.fragments++;
    } while (next_combination(chosen, k, count));
    result.probability /= (double)result.fragments;
    free(chosen);
    free(fragment);
    return result;
}

bool fragments_measure(const struct blp_formula *formula, const struct blp_facts *facts,
                       struct blp_term *constants, size_t count, size_t k, uint64_t seed,
                       struct fragment_probability *result, struct error *error)
{
    double affordable = WORK / (blp_formula_cost(formula, k) + (double)k);
    double combinations = 1;
    for (size_t i = 0; i < k && i < count - k; i++) {
        combinations *= (double)(count - i) / (double)(i + 1);
    }
    if (combinations <= affordable) {
        *result = count_all(formula, facts, constants, count, k);
        return true;
    }
    if (affordable < FEWEST_SAMPLES) {
        return FAIL(error, ERROR_LIMIT,
                    "the formula has too many nested quantifiers for fragments of %zu", k);
    }
    double samples = floor(fmin(affordable, MOST_SAMPLES));
    struct random random = random_seeded(seed);
    *result = (struct fragment_probability){.fragments = (uint64_t)samples,
                                            .error = sqrt(log(2 / 0.05) / (2 * samples))};
    for (uint64_t sample = 0; sample < result->fragments; sample++) {
        for (size_t i = 0; i < k && i < count; i++) {
            size_t other = i + random_below(&random, count - i);
            struct blp_term drawn = constants[other];
            constants[other] = constants[i];
            constants[i] = drawn;
        }
        result->probability += blp_formula_holds(formula, facts, constants, k);
    }
    result->probability /= samples;
    return true;
}
