/* Columns that earn nothing give up their places. */
#include "learner/state.h"

#include <string.h>

/* While fields wait, one part in so many of the columns is given up at a time, from those that have
 * had so many examples to show their worth. */
enum { YIELDING_PARTS = 8, PROBATION = 256 };

static bool is_idle(const struct learner *learner, uint32_t at)
{
    const struct column *column = &learner->window.columns.items[at];
    const struct standing *standing = &learner->guard.standings.items[at];
    return column->feature != NULL && column->feature->kind == FEATURE_FIELD &&
           !column->from_expert && !standing->cleared && standing->need == NEED_NOTHING &&
           !model_uses(&learner->model, at) && learner->window.seen - column->born >= PROBATION;
}

/* The oldest go first, so that every field gets its turn. */
static void yield_to_the_waiting(struct learner *learner)
{
    struct window *window = &learner->window;
    for (size_t yielded = 0; yielded <= window->features.count / YIELDING_PARTS; yielded++) {
        uint32_t oldest = NO_COLUMN;
        for (uint32_t at = 0; at < window->columns.count; at++) {
            oldest = is_idle(learner, at) &&
                             (oldest == NO_COLUMN ||
                              window->columns.items[at].born < window->columns.items[oldest].born)
                         ? at
                         : oldest;
        }
        if (oldest == NO_COLUMN) {
            return;
        }
        window->waiting.rotating = true;
        uint32_t hash = feature_text_hash(window->columns.items[oldest].feature->text);
        window->waiting.barred[hash % WAITING_NAMES] = hash;
        learner_retire(learner, oldest);
    }
}

void make_room(struct learner *learner)
{
    struct window *window = &learner->window;
    for (uint32_t at = 0; at < window->columns.count; at++) {
        if (window_has_lost(window, at) && !model_uses(&learner->model, at) &&
            (window->columns.items[at].feature->kind != FEATURE_MEASURE ||
             feature_is_statistic(window->columns.items[at].feature))) {
            learner_retire(learner, at);
        }
    }
    if (window->waiting.crowded &&
        window->features.count - window->measures >= learner->settings.max_fields) {
        yield_to_the_waiting(learner);
    }
    if (window->waiting.knocked && !window->waiting.crowded) { /* all have had their turn */
        memset(window->waiting.barred, 0, sizeof window->waiting.barred);
    }
    window->waiting.crowded = window->waiting.knocked = false;
}
