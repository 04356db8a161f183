#include "learner/state.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "learner/search/refine.h"

struct learner *learner_new(const struct learner_settings *settings, const struct world *world)
{
    struct learner *new = mem_alloc(1, sizeof *new);
    *new = (struct learner){
        .world = world,
        .settings = *settings,
        .random = random_seeded(settings->seed),
        .start.adds_up = true,
        .intake = {&new->settings, &new->start.background, &new->model, &new->window,
                   .probes = &new->guard.probes},
        .guard = {&new->settings, .window = &new->window},
        .search = {&new->settings, &new->start, &new->domain, &new->structure, &new->round,
                   &new->random, &new->window, &new->model, .guard = &new->guard},
        .paper = {&new->settings, &new->domain, &new->random, &new->window, .model = &new->model},
        .live = {&new->settings, &new->start, &new->window, &new->model, &new->alarm},
        .monitor = {&new->settings, &new->live, &new->structure, &new->guard, &new->domain, world,
                    .window = &new->window},
    };
    window_init(&new->window);
    model_init(&new->model);
    round_begin(new);
    return new;
}

void learner_free(struct learner *learner)
{
    if (learner == NULL) {
        return;
    }
    search_free(&learner->search);
    model_free(&learner->model, &learner->window);
    window_free(&learner->window);
    start_free(&learner->start);
    domain_free(&learner->domain);
    modes_free(&learner->intake.modes);
    guard_free(&learner->guard);
    monitor_free(&learner->monitor);
    free(learner->structure.bodies.items);
    free(learner);
}

void learner_retire(struct learner *learner, uint32_t column)
{
    window_retire(&learner->window, column);
    guard_retire(&learner->guard, column);
}

void learner_choose_threshold(struct learner *learner)
{
    const struct blp_program *written = learner->start.background.program;
    double first_guess = written != NULL
                             ? log_odds_within(blp_logit(written->threshold), FURTHEST_BASE)
                             : learner->model.base.mean;
    alarm_choose(&learner->alarm, &learner->settings, first_guess);
}

struct learner_news learner_take_stock(struct learner *learner, bool renewed)
{
    bool was_empty = learner->structure.bodies.count == 0 && learner->start.kept == NULL;
    bool changed = structure_follow(&learner->structure, &learner->model, learner->window.seen);
    if (changed && was_empty) {
        learner->alarm = (struct alarm){0}; /* a bare base rate's scores say nothing of these */
        learner_choose_threshold(learner);
    }
    return (struct learner_news){.structure = changed,
                                 .model = monitor_follow(&learner->monitor, changed, renewed)};
}

/* Gives the columns their readings, which last until the reader is closed. Close it even on
 * failure. */
static bool read_columns(struct learner *learner, struct reader *reader,
                         const struct observation *observation, enum intake_purpose purpose,
                         struct error *error)
{
    if (reader_open(reader, observation, learner->world, learner->start.background.program,
                    error)) {
        return intake_read(&learner->intake, reader, purpose, error);
    }
    struct situation nothing = situation_empty();
    window_read_fields(&learner->window, &nothing);
    return false;
}

/* The target's probability, given that the learner's own tables give these log-odds. */
static double add_expert(struct learner *learner, struct reader *reader, double log_odds,
                         struct error *error)
{
    if (learner->start.kept == NULL) {
        return blp_sigmoid(log_odds);
    }
    struct blp_query query = {
        .world = *reader_facts(reader), .atom = reader->head, .limits = learner->settings.limits};
    double p = NAN;
    return start_score(&learner->start, query, log_odds - learner->start.reference, &p, error)
               ? p
               : NAN;
}

/* What the expert's kept clauses add to the log-odds, near the present score. */
static double expert_offset(struct learner *learner, struct reader *reader, bool sound)
{
    double own = sound && learner->start.kept != NULL ? publish_log_odds(&learner->live) : NAN;
    if (!isfinite(own)) {
        learner->unread += !sound;
        return 0;
    }
    struct error unused;
    double p = add_expert(learner, reader, own, &unused);
    learner->unread += isnan(p) != 0;
    return isnan(p) ? 0 : log_odds_within(blp_logit(p), FURTHEST_LEARNED) - own;
}

static void take_example(struct learner *learner, const struct example *example)
{
    enum label label = example->observation.situation.label;
    struct reader reader;
    struct error unused;
    bool sound = read_columns(learner, &reader, &example->observation, INTAKE_TO_LEARN, &unused);
    struct window_row *row = window_append(&learner->window, label, example->seq);
    learner_method(learner)->learn(learner, row, expert_offset(learner, &reader, sound));
    row->first_probability = row->probability;
    monitor_observe(&learner->monitor, example, row);
    reader_close(&reader);

    /* Labels on alarms alone would push the threshold ever higher. */
    bool biased = learner->monitor.selective && example->selection.kind != SELECTION_NONE;
    alarm_count(&learner->alarm, row->log_odds, label == LABEL_ANOMALY, biased ? 0 : row->weight);
    search_observe(&learner->search, row);
}

struct learner_news learner_learn(struct learner *learner, const struct example *example)
{
    assert(example->observation.situation.label != LABEL_NONE);
    take_example(learner, example);
    bool round_ends = learner->window.seen == learner->round.end;
    if (round_ends) {
        round_finish(learner);
        learner_choose_threshold(learner);
    }
    struct learner_news news = {0};
    if (round_ends || settings_demand_consistency(&learner->settings)) {
        news = learner_take_stock(learner, false);
    }
    news.report = monitor_finish_example(&learner->monitor);
    return news;
}

struct learner_news learner_correct(struct learner *learner, const struct example *example,
                                    enum label was)
{
    enum label label = example->observation.situation.label;
    const struct window_row *row = window_relabel(&learner->window, example->seq, label, was);
    if (row != NULL) {
        monitor_correct(&learner->monitor, row, was);
    }
    const struct method *method = learner_method(learner);
    if (method->correct != NULL) {
        struct reader reader;
        struct error unused;
        bool sound =
            read_columns(learner, &reader, &example->observation, INTAKE_TO_SCORE, &unused);
        window_look_up(&learner->window);
        method->correct(learner, label, was, expert_offset(learner, &reader, sound));
        reader_close(&reader);
    }
    return learner_take_stock(learner, false);
}

double learner_score(struct learner *learner, const struct observation *observation,
                     struct error *error)
{
    struct reader reader;
    double p = NAN;
    if (read_columns(learner, &reader, observation, INTAKE_TO_SCORE, error)) {
        window_look_up(&learner->window);
        p = add_expert(learner, &reader, publish_log_odds(&learner->live), error);
    }
    reader_close(&reader);
    return p;
}
