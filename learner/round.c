/* Examples are learned one by one, and the structure changes between rounds of them. */
#include "learner/state.h"

#include "learner/guard/census.h"
#include "learner/guard/screen.h"
#include "learner/search/trial.h"

enum { ROUND_PARTS = 48, SHORTEST_ROUND = 8, LONGEST_ROUND = 512 };
enum { SPAN_PARTS = 5, SHORTEST_SPAN = 16, LONGEST_SPAN = 4096 };

/* The stretch that starts now and lasts 1/`parts` of the history so far. */
static struct stretch next_stretch(uint64_t now, uint64_t parts, uint64_t shortest,
                                   uint64_t longest)
{
    uint64_t length = now / parts;
    return (struct stretch){now, now + (length < shortest  ? shortest
                                        : length > longest ? longest
                                                           : length)};
}

void round_begin(struct learner *learner)
{
    uint64_t now = learner->window.seen;
    learner->round = learner->guard.span = (struct stretch){now, now + SHORTEST_ROUND};
}

static void retire_lost_columns(struct learner *learner)
{
    for (uint32_t column = 0; column < learner->window.columns.count; column++) {
        if (window_has_lost(&learner->window, column) && !model_uses(&learner->model, column) &&
            !trials_use(&learner->search, column) &&
            !settings_demand_consistency(&learner->settings)) {
            learner_retire(learner, column);
        }
    }
}

void round_finish(struct learner *learner)
{
    uint64_t now = learner->window.seen;
    guard_enrol(&learner->guard);
    bool span_ends = now >= learner->guard.span.end;
    screen_entities(&learner->guard, span_ends);
    trials_run(&learner->search);

    census_take(&learner->guard);
    if (span_ends) {
        screen_fields(&learner->guard);
        retire_lost_columns(learner);
        learner->guard.span = next_stretch(now, SPAN_PARTS, SHORTEST_SPAN, LONGEST_SPAN);
    }
    window_recut(&learner->window, !span_ends);
    const struct method *method = learner_method(learner);
    if (method->refine != NULL) {
        method->refine(learner);
    }
    learner->round = next_stretch(now, ROUND_PARTS, SHORTEST_ROUND, LONGEST_ROUND);
}
