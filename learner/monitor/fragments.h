/* The probability that a formula holds on the fragment of k constants drawn uniformly, as in
 * Kuželka, Wang and Schockaert. */
#ifndef LEARNER_MONITOR_FRAGMENTS_H
#define LEARNER_MONITOR_FRAGMENTS_H

#include "blp/logic/formula.h"

struct fragment_probability {
    double probability;
    bool exact;
    uint64_t fragments; /* looked at */
    double error;       /* by Hoeffding's inequality, with 95% confidence; 0 if exact */
};

/* Counts every fragment if that is affordable, and otherwise samples. `constants` are distinct, and
 * get reordered. Needs 1 <= k <= count. */
bool fragments_measure(const struct blp_formula *formula, const struct blp_facts *facts,
                       struct blp_term *constants, size_t count, size_t k, uint64_t seed,
                       struct fragment_probability *result, struct error *error);

#endif
