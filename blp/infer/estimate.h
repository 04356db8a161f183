/* Maximum-likelihood tables from partly observed cases, by expectation-maximisation.
 *
 * Under noisy_or and average, each ground clause's own outcome is one more hidden variable, which
 * makes the step exact. Under max, the row that wins takes the count. Under log_odds the step is
 * one of generalised iterative scaling. Like any EM, it finds a local maximum near its start. */
#ifndef BLP_INFER_ESTIMATE_H
#define BLP_INFER_ESTIMATE_H

#include "blp/infer/query.h"

struct blp_estimate {
    uint64_t iterations;
    double log_likelihood; /* of the tables before the last step */
    bool converged;
};

/* Changes the tables of the clauses that are not pinned. Each case is a set of facts and
 * observations. On failure `*culprit` is the case to blame. */
bool blp_estimate_tables(struct blp_program *program, const struct blp_facts *cases, size_t count,
                         struct blp_limits limits, uint64_t max_iterations,
                         struct blp_estimate *estimate, size_t *culprit, struct error *error);

#endif
