/* Where only alarms and an audit get labels, a model takes months to judge, and each change of
 * structure starts that again. So there the structure changes by small steps, and once the program
 * meets its limits, only for a clear gain. */
#include "learner/search/fit.h"

#include "learner/model/structure.h"

enum { LARGEST_STEP = 2 };
static const double CLEAR_NATS = 8;
/* Of each limit, the share within which the program has room to spare. */
static const double ROOM = 0.75;

static bool meets_limits(const struct search *search)
{
    return search->alarm->has_rates &&
           search->alarm->false_rate <= ROOM * search->settings->max_false_rate &&
           search->alarm->missed_rate <= ROOM * search->settings->max_missed_rate;
}

bool pace_allows(struct fit *fit, struct change change, double gain)
{
    if (!fit->search->is_audited) {
        return true;
    }
    bodies before = {0};
    bodies after = {0};
    for (size_t i = 0; i < 2; i++) {
        if (change.from[i] != NULL) {
            VEC_PUSH(&before, *change.from[i]);
        }
        if (change.to[i] != NULL) {
            VEC_PUSH(&after, *change.to[i]);
        }
    }
    size_t step = structure_distance(&before, &after);
    free(before.items);
    free(after.items);
    if (step > 0 && gain < CLEAR_NATS && meets_limits(fit->search)) {
        return false;
    }
    bool fits = fit->steps + step <= LARGEST_STEP;
    fit->steps += fits ? step : 0;
    return fits;
}

uint64_t pace_body_limit(const struct fit *fit, uint64_t had, uint64_t limit)
{
    return fit->search->is_audited && had + LARGEST_STEP < limit ? had + LARGEST_STEP : limit;
}
