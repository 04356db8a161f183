#include "learner/learner.h"

#include <assert.h>

#include "learner/publish/publish.h"
#include "learner/relations/scene.h"
#include "learner/round.h"
#include "learner/state.h"
#include "learner/stock.h"

static const double FURTHEST_EXPERT = 14;

struct learner *learner_new(const struct learner_settings *settings)
{
    struct learner *learner = mem_alloc(1, sizeof *learner);
    learner->settings = *settings;
    learner->random = random_seeded(settings->seed);
    learner->start.adds_up = true;
    learner->knowledge = knowledge_new();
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
    for (size_t i = 0; i < TEXT_KINDS; i++) {
        free(learner->texts[i]);
    }
    start_free(&learner->start);
    domain_free(&learner->domain);
    monitor_free(&learner->monitor);
    modes_free(&learner->modes);
    knowledge_release(learner->knowledge);
    past_free(&learner->past);
    features_free(&learner->features);
    probes_free(&learner->probes);
    guard_free(&learner->guard);
    free(learner->structure.bodies.items);
    histogram_free(&learner->scratch.histogram);
    layout_free(&learner->scratch.layout);
    free(learner->scratch.all.items);
    free(learner->scratch.within.items);
    free(learner);
}

static void count_label(struct learner *learner, enum label label, enum label was)
{
    learner->examples += label != LABEL_NONE;
    learner->examples -= was != LABEL_NONE;
    learner->anomalies += label == LABEL_ANOMALY;
    learner->anomalies -= was == LABEL_ANOMALY;
}

/* What the expert's kept clauses add to the log-odds, near the present score. */
static double expert_offset(struct learner *learner, struct scene *scene, bool sound)
{
    if (learner->start.kept == NULL || !sound) {
        learner->unread += !sound;
        return 0;
    }
    struct publisher publisher = learner_publisher(learner);
    double own = publish_log_odds(&publisher);
    double p = 0;
    struct error unused;
    if (!isfinite(own) || !scene_score(scene, learner, own, &p, &unused)) {
        learner->unread += isfinite(own) != 0;
        return 0;
    }
    return fmax(-FURTHEST_EXPERT, fmin(FURTHEST_EXPERT, blp_logit(p))) - own;
}

static void take_example(struct learner *learner, const struct situation *situation, uint64_t seq)
{
    struct window *window = &learner->window;
    bool anomaly = situation->label == LABEL_ANOMALY;
    struct scene scene;
    struct error unused;
    bool sound = scene_open(&scene, learner, situation, SCENE_TO_LEARN, &unused);
    struct window_row *row = window_append(window, &scene.flat, seq, learner->settings.max_fields);
    double offset = expert_offset(learner, &scene, sound);
    if (scene.relational) {
        past_record(&learner->past, situation, LABEL_NONE, window->seen);
    }
    count_label(learner, situation->label, LABEL_NONE);

    if (!learner->start.adds_up || settings_demand_consistency(&learner->settings)) {
        struct publisher publisher = learner_publisher(learner);
        window_set_log_odds(row, publish_log_odds(&publisher) + offset);
    } else {
        window_set_log_odds(row, model_learn(&learner->model, window, offset, anomaly,
                                             learner->settings.label_delay));
    }
    row->first_probability = row->probability;
    monitor_observe(learner, &scene.stamped, row);
    scene_close(&scene);
    if (learner->start.adds_up && settings_demand_consistency(&learner->settings)) {
        round_cut_new_columns(learner);
        consistent_learn(learner);
    }
    /* Labels on alarms alone would push the threshold ever higher. */
    bool biased = learner->monitor.selective && situation->selection.kind != SELECTION_NONE;
    alarm_count(&learner->alarm, row->log_odds, anomaly, biased ? 0 : row->weight);
    double loss = -log(anomaly ? row->probability : 1.0 - row->probability);
    learner->mean_loss += (loss - learner->mean_loss) / fmin((double)window->seen / 4 + 1, 8192);
}

struct learner_news learner_learn(struct learner *learner, const struct situation *situation,
                                  uint64_t seq)
{
    assert(situation->label != LABEL_NONE);
    take_example(learner, situation, seq);
    bool round_ends = learner->window.seen == learner->round.end;
    if (round_ends) {
        round_finish(learner);
        stock_choose_threshold(learner);
    }
    struct learner_news news = {0};
    if (round_ends || settings_demand_consistency(&learner->settings)) {
        news = stock_take(learner, false);
    }
    news.report = monitor_finish_example(learner);
    return news;
}

static void correct_tables(struct learner *learner, const struct situation *situation,
                           enum label was)
{
    struct scene scene;
    struct error unused;
    bool sound = scene_open(&scene, learner, situation, SCENE_TO_SCORE, &unused);
    window_read(&learner->window, &scene.flat);
    double offset = expert_offset(learner, &scene, sound);
    scene_close(&scene);
    if (was != LABEL_NONE) {
        model_unlearn(&learner->model, &learner->window, offset, was == LABEL_ANOMALY);
    }
    if (situation->label != LABEL_NONE) {
        model_learn(&learner->model, &learner->window, offset, situation->label == LABEL_ANOMALY,
                    learner->settings.label_delay);
    }
}

struct learner_news learner_correct(struct learner *learner, const struct situation *situation,
                                    uint64_t seq, enum label was)
{
    count_label(learner, situation->label, was);
    struct window_row *row = window_find(&learner->window, seq);
    if (row != NULL) {
        row->label = (uint8_t)situation->label;
        monitor_correct(&learner->monitor, row, was);
    }
    if (learner->start.adds_up && settings_demand_consistency(&learner->settings)) {
        consistent_recount(learner);
    } else if (learner->start.adds_up) {
        correct_tables(learner, situation, was);
    }
    past_record(&learner->past, situation, was, learner->window.seen);
    return stock_take(learner, false);
}

double learner_score(struct learner *learner, const struct situation *situation,
                     struct error *error)
{
    struct scene scene;
    double p = NAN;
    if (scene_open(&scene, learner, situation, SCENE_TO_SCORE, error)) {
        struct publisher publisher = learner_publisher(learner);
        window_read(&learner->window, &scene.flat);
        scene_score(&scene, learner, publish_log_odds(&publisher), &p, error);
    }
    scene_close(&scene);
    return p;
}

void learner_stamp(const struct learner *learner, struct situation *situation, struct arena *arena)
{
    past_stamp(&learner->past, situation, arena);
}

const struct learner_settings *learner_settings(const struct learner *learner)
{
    return &learner->settings;
}
