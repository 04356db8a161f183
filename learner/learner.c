#include "learner/learner.h"

#include <assert.h>

#include "learner/model/publish.h"
#include "learner/round.h"
#include "learner/state.h"

struct learner *learner_new(const struct learner_settings *settings)
{
    struct learner *learner = mem_alloc(1, sizeof *learner);
    learner->settings = *settings;
    learner->random = random_seeded(settings->seed);
    window_init(&learner->window);
    model_init(&learner->model);
    round_begin_first(learner);
    return learner;
}

void learner_free(struct learner *learner)
{
    if (learner == NULL) {
        return;
    }
    trials_clear(learner);
    free(learner->trials.items);
    model_free(&learner->model, &learner->window);
    window_free(&learner->window);
    guard_free(&learner->guard);
    free(learner->structure.bodies.items);
    histogram_free(&learner->scratch.histogram);
    free(learner->scratch.all.items);
    free(learner->scratch.within.items);
    free(learner);
}

static void choose_threshold(struct learner *learner)
{
    alarm_choose(&learner->alarm, learner->settings.max_false_rate,
                 learner->settings.max_missed_rate, learner->model.base.mean);
}

/* A model is frozen for every structure, and again whenever its tables have aged: after a
 * maintenance interval or an eighth of the history, whichever is longer. */
static struct learner_news take_stock(struct learner *learner)
{
    uint64_t now = learner->window.seen;
    bool was_empty = learner->structure.bodies.count == 0;
    bool changed = structure_follow(&learner->structure, &learner->model, now);
    if (changed && was_empty) {
        learner->alarm = (struct alarm){0}; /* a bare base rate's scores say nothing of these */
        choose_threshold(learner);
    }
    uint64_t age = now - learner->model_frozen_at;
    bool frozen = changed || (age >= learner->settings.maintenance_examples && age >= now / 8);
    if (frozen) {
        learner->model_number++;
        learner->model_frozen_at = now;
    }
    return (struct learner_news){.structure = changed, .model = frozen};
}

static void count_label(struct learner *learner, enum label label, enum label was)
{
    learner->examples += label != LABEL_NONE;
    learner->examples -= was != LABEL_NONE;
    learner->anomalies += label == LABEL_ANOMALY;
    learner->anomalies -= was == LABEL_ANOMALY;
}

struct learner_news learner_learn(struct learner *learner, const struct situation *situation,
                                  uint64_t seq)
{
    assert(situation->label != LABEL_NONE);
    struct window *window = &learner->window;
    bool anomaly = situation->label == LABEL_ANOMALY;
    bool consistent = settings_demand_consistency(&learner->settings);
    struct window_row *row = window_append(window, situation, seq, learner->settings.max_fields);
    count_label(learner, situation->label, LABEL_NONE);

    if (consistent) {
        window_set_log_odds(row, blp_logit(publish_score(&learner->model, window, TABLES_BINARY)));
        round_cut_new_columns(learner);
        consistent_learn(learner);
    } else {
        window_set_log_odds(row, model_learn(&learner->model, window, anomaly));
    }
    alarm_count(&learner->alarm, row->log_odds, anomaly);
    double loss = -log(anomaly ? row->probability : 1.0 - row->probability);
    learner->mean_loss += (loss - learner->mean_loss) / fmin((double)window->seen / 4 + 1, 8192);

    if (window->seen == learner->round.end) {
        round_finish(learner);
        choose_threshold(learner);
    } else if (!consistent) {
        return (struct learner_news){0};
    }
    return take_stock(learner);
}

struct learner_news learner_correct(struct learner *learner, const struct situation *situation,
                                    uint64_t seq, enum label was)
{
    count_label(learner, situation->label, was);
    struct window_row *row = window_find(&learner->window, seq);
    if (row != NULL) {
        row->label = (uint8_t)situation->label;
    }
    if (settings_demand_consistency(&learner->settings)) {
        consistent_recount(learner);
        return take_stock(learner);
    }
    window_read(&learner->window, situation);
    if (was != LABEL_NONE) {
        model_unlearn(&learner->model, &learner->window, was == LABEL_ANOMALY);
    }
    if (situation->label != LABEL_NONE) {
        model_learn(&learner->model, &learner->window, situation->label == LABEL_ANOMALY);
    }
    return (struct learner_news){0};
}

static bool is_allowed(const struct learner *learner, size_t clause)
{
    const struct learner_settings *settings = &learner->settings;
    const struct body *body = &learner->model.clauses.items[clause].body;
    bool allowed = clause < settings_clause_limit(settings) && body->count <= settings->max_body;
    for (size_t i = 0; settings->admission == ADMISSION_GUARDED && i < body->count; i++) {
        allowed = allowed && guard_has_cleared(&learner->guard, body->columns[i]);
    }
    return allowed;
}

struct learner_news learner_configure(struct learner *learner,
                                      const struct learner_settings *settings)
{
    bool afresh =
        settings_demand_consistency(settings) != settings_demand_consistency(&learner->settings) ||
        learner->consistent.count > settings->max_body;
    if (settings->seed != learner->settings.seed) {
        learner->random = random_seeded(settings->seed);
    }
    bool same_admission = settings->admission == learner->settings.admission;
    learner->settings = *settings;
    learner->consistent.exhausted = false;
    learner->consistent.count = afresh ? 0 : learner->consistent.count;

    size_t clauses = learner->model.clauses.count;
    for (size_t i = 0; i < learner->model.clauses.count;) {
        if (afresh || !is_allowed(learner, i)) {
            model_drop_clause(&learner->model, i, &learner->window);
        } else {
            i++;
        }
    }
    /* This round's scores may have come from a field that is no longer allowed. */
    if (!same_admission || clauses != learner->model.clauses.count) {
        trials_clear(learner);
    }
    choose_threshold(learner);
    return take_stock(learner);
}

double learner_score(struct learner *learner, const struct situation *situation)
{
    window_read(&learner->window, situation);
    return publish_score(&learner->model, &learner->window, learner->settings.tables);
}

const struct learner_settings *learner_settings(const struct learner *learner)
{
    return &learner->settings;
}
