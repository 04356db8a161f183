/* From an observation's findings to its score and its explanation. */
#ifndef NOVELTY_SCORE_H
#define NOVELTY_SCORE_H

#include "base/arena.h"
#include "novelty/finding.h"
#include "novelty/norms.h"

/* One for each of the marginals, in their order, and in `arena`. */
struct finding *findings_of(const struct norms *norms, struct aspects aspects, struct arena *arena);

/* In nats beyond the usual. NaN if no marginal has been fitted. */
double findings_score(const struct finding *findings, size_t count);

/* Fills in the kind, the subjects and the words. */
void findings_explain(const struct norms *norms, const struct finding *findings,
                      struct aspects aspects, struct novelty *novelty, struct arena *arena);

/* Where the key is among the marginals', or would go. */
size_t norms_place(const struct norms *norms, uint32_t key);

static inline size_t norms_rows(const struct norms *norms)
{
    return norms->observations < SAMPLE_ROWS ? (size_t)norms->observations : SAMPLE_ROWS;
}

#endif
