#include "learner/guard/proof.h"

#include <math.h>

#include "learner/guard/blocks.h"
#include "learner/guard/shuffle.h"

/* In standard deviations. A field that is taken for dependent by chance only waits a little longer.
 */
static const double DEPENDENT = 3;

bool looks_independent(const struct series *series)
{
    return series_wandering(series) < DEPENDENT;
}

/* Blocks are cut from all the rows. Among those of a part alone, a counter would jump wherever the
 * part resumes, and so might the errors. */
static double bet_on_blocks(const struct series *all, const struct series *part, double bar)
{
    return block_bet(all, series_divide(part), bar);
}

struct proof prove_in_time(const struct series *series, double bar)
{
    struct series part = series_part(series);
    /* The harder bet comes first, since it is the one that fails. */
    bool wanders = !looks_independent(&part);
    struct proof proof = {wanders ? bet_on_blocks(series, &part, bar) : INFINITY, NEED_CHANGES,
                          wanders};
    if (proof.log_factor >= bar) {
        proof = (struct proof){fmin(proof.log_factor, shuffle_bet(&part)), NEED_EXAMPLES, wanders};
    }
    proof.need = proof.log_factor >= bar ? NEED_NOTHING : proof.need;
    series_free(&part);
    return proof;
}

/* The larger of two factors is at most their sum, which is twice their mean. */
struct proof prove_in_threads(const struct series *series, const uint32_t *threads, size_t count,
                              double bar)
{
    struct series within = series_by_thread(series, threads, count);
    struct series part = series_part(&within);
    bool wanders = !looks_independent(&part);
    double log_factor =
        (wanders ? bet_on_blocks(&within, &part, bar + M_LN2) : shuffle_bet(&part)) - M_LN2;
    if (log_factor < bar) {
        struct series among = series_of_threads(&part);
        log_factor = fmax(log_factor, prove_in_time(&among, bar + M_LN2).log_factor - M_LN2);
        series_free(&among);
    }
    series_free(&part);
    series_free(&within);
    return (struct proof){log_factor, log_factor >= bar ? NEED_NOTHING : NEED_ENTITIES, wanders};
}
