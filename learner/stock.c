#include "learner/stock.h"

#include "learner/state.h"

size_t stock_clauses(const struct learner *learner)
{
    const struct blp_program *kept = learner->start.kept;
    size_t count = learner->model.clauses.count;
    const struct blp_predicate *target =
        kept != NULL ? blp_program_find(kept, kept->target, kept->target_arity) : NULL;
    for (size_t i = 0; target != NULL && i < target->clauses.count; i++) {
        count += target->clauses.items[i]->body.count > 0;
    }
    return count;
}

double stock_threshold(const struct learner *learner)
{
    /* Without a clause nothing tells situations apart, so nothing is an alarm. */
    return stock_clauses(learner) == 0 ? 1
           : learner->settings.tables == TABLES_BINARY
               ? 0.5
               : publish_probability(learner->alarm.log_odds);
}

void stock_choose_threshold(struct learner *learner)
{
    const struct blp_program *written = learner->start.written;
    double first_guess = written != NULL ? fmax(-20, fmin(20, blp_logit(written->threshold)))
                                         : learner->model.base.mean;
    alarm_choose(&learner->alarm, &learner->settings, first_guess);
}

/* A model is frozen for every structure, one maintenance interval later, and from then on after an
 * interval or an eighth of the history, whichever is longer. */
struct learner_news stock_take(struct learner *learner, bool renewed)
{
    uint64_t now = learner->window.seen;
    bool was_empty = learner->structure.bodies.count == 0 && learner->start.kept == NULL;
    bool changed = structure_follow(&learner->structure, &learner->model, now);
    if (changed && was_empty) {
        learner->alarm = (struct alarm){0}; /* a bare base rate's scores say nothing of these */
        stock_choose_threshold(learner);
    }
    uint64_t age = now - learner->model_frozen_at;
    bool frozen = changed || renewed ||
                  (age >= learner->settings.maintenance_examples &&
                   (age >= now / 8 || monitor_candidate_is_newborn(&learner->monitor)));
    if (frozen) {
        learner->model_number++;
        learner->model_frozen_at = now;
        monitor_new_model(learner, changed, renewed);
    }
    return (struct learner_news){.structure = changed, .model = frozen};
}
