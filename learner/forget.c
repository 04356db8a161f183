/* Takes an entity out of the learner's parts. */
#include "learner/state.h"

static void drop_column(struct learner *learner, uint32_t column)
{
    for (size_t i = learner->model.clauses.count; i-- > 0;) {
        if (body_has(&learner->model.clauses.items[i].body, column)) {
            model_drop_clause(&learner->model, i);
            learner->paper.count = 0;
        }
    }
    learner_retire(learner, column);
}

static void forget_values(struct column *column, const struct erasure *erasure, size_t slots)
{
    for (size_t slot = 0; column->dictionary.entries.count > 0 && slot < slots; slot++) {
        struct blp_term value = column_value(column, slot);
        if (value.kind == BLP_SYMBOL && erasure_is_in(erasure, value.text)) {
            column_store(column, slot, (struct blp_term){0});
        }
    }
}

bool learner_forget(struct learner *learner, const struct erasure *erasure,
                    struct forgotten *forgotten, struct learner_news *news, struct error *error)
{
    if (!monitor_forget(&learner->monitor, erasure, error)) {
        return false;
    }
    struct window *window = &learner->window;

    for (size_t i = 0; i < learner->model.clauses.count; i++) {
        forgotten->rows += clause_forget(&learner->model.clauses.items[i], erasure);
    }
    for (uint32_t at = 0; at < window->columns.count; at++) {
        struct column *column = &window->columns.items[at];
        if (column->feature != NULL && feature_has_name(column->feature, erasure)) {
            drop_column(learner, at);
            forgotten->fields++;
        } else {
            forget_values(column, erasure, window_slots(window));
        }
    }
    probes_forget(&learner->guard.probes, erasure);
    members_forget(&window->members, erasure);
    budget_forget(&learner->budget, erasure);
    *news = learner_take_stock(learner, false);
    return true;
}
