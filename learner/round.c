#include "learner/round.h"

#include <math.h>

#include "learner/guard/census.h"
#include "learner/guard/screen.h"
#include "learner/model/prune.h"
#include "learner/search/refit.h"
#include "learner/search/reshape.h"
#include "learner/search/search.h"
#include "learner/search/simplify.h"
#include "learner/state.h"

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

void round_begin_first(struct learner *learner)
{
    learner->round = learner->span = (struct stretch){0, SHORTEST_ROUND};
}

static void recut(struct window *window, bool only_new)
{
    for (size_t i = 0; i < window->columns.count; i++) {
        struct column *column = &window->columns.items[i];
        if ((column->cuts.count == 0 || !only_new) && column_cuts_are_stale(column)) {
            column_recut(column, window_size(window), window->seen);
        }
    }
}

void round_cut_new_columns(struct learner *learner)
{
    recut(&learner->window, true);
}

static void retire_lost_columns(struct learner *learner)
{
    for (uint32_t column = 0; column < learner->window.columns.count; column++) {
        if (window_has_lost(&learner->window, column) && !model_uses(&learner->model, column) &&
            !trials_use(learner, column) && !settings_demand_consistency(&learner->settings)) {
            window_retire(&learner->window, column);
            guard_retire(&learner->guard, column);
        }
    }
}

static void refine(struct learner *learner)
{
    struct window *window = &learner->window;
    double rows = (double)(window->seen - learner->round.start);
    learner->scratch.all_is_informative = false;
    /* Among alarms alone, the very clauses that raise them look idle. */
    if (!learner->monitor.selective) {
        prune_model(&learner->model, window, exp(-rows / WINDOW_ROWS),
                    learner->settings.min_gain * learner->mean_loss * rows);
        reshape_tables(learner);
        refit_tables(learner);
        simplify_program(learner);
    }
    trials_admit(learner);
    search_refinements(learner);
}

void round_finish(struct learner *learner)
{
    uint64_t now = learner->window.seen;
    guard_enrol(&learner->guard, &learner->window);
    bool span_ends = now >= learner->span.end;
    screen_entities(learner, span_ends);
    trials_run(learner);

    census_take(learner);
    if (span_ends) {
        screen_fields(learner);
        retire_lost_columns(learner);
        learner->span = next_stretch(now, SPAN_PARTS, SHORTEST_SPAN, LONGEST_SPAN);
    }
    recut(&learner->window, !span_ends);
    if (learner->start.adds_up && !settings_demand_consistency(&learner->settings)) {
        refine(learner);
    }
    learner->round = next_stretch(now, ROUND_PARTS, SHORTEST_ROUND, LONGEST_ROUND);
}
