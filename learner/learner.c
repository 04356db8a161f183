#include "learner/state.h"

#include "learner/settings/log_odds.h"
#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* Examples between asking whether a model is due a number. */
enum { STOCK_EVERY = 64 };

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
        .search = {&new->settings, &new->start, &new->domain, &new->random, &new->window,
                   &new->model, &new->guard, .alarm = &new->alarm, .budget = &new->budget},
        .paper = {&new->settings, &new->domain, &new->random, &new->window, .model = &new->model},
        .live = {&new->settings, &new->start, &new->window, &new->model, &new->alarm},
        .budget = {&new->live, .world = world},
        .monitor = {&new->settings, &new->live, &new->structure, &new->guard, &new->domain, world,
                    .window = &new->window},
    };
    window_init(&new->window);
    model_set_base(&new->model, 0, NAN);
    return new;
}

void learner_free(struct learner *learner)
{
    if (learner == NULL) {
        return;
    }
    model_free(&learner->model);
    window_free(&learner->window);
    start_free(&learner->start);
    domain_free(&learner->domain);
    modes_free(&learner->intake.modes);
    guard_free(&learner->guard);
    budget_free(&learner->budget);
    monitor_free(&learner->monitor);
    free(learner->structure.bodies.items);
    free(learner);
}

void learner_retire(struct learner *learner, uint32_t column)
{
    window_retire(&learner->window, column);
    guard_retire(&learner->guard, column);
}

static bool follows_the_paper(const struct learner *learner)
{
    return learner->start.adds_up && settings_demand_consistency(&learner->settings);
}

/* Among alarms alone, the very clauses that raise them look idle. And a few rows cannot overrule
 * what many taught before they were lost. */
void learner_refit(struct learner *learner)
{
    if (learner->start.adds_up && !follows_the_paper(learner) && learner->window.examples > 0) {
        search_fit(&learner->search,
                   !learner->monitor.selective && !window_is_refilling(&learner->window));
        make_room(learner);
    } else {
        search_choose_threshold(&learner->search);
    }
}

struct learner_news learner_take_stock(struct learner *learner, bool renewed)
{

    bool changed = structure_follow(&learner->structure, &learner->model, learner->window.seen);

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
static double expert_offset(struct learner *learner, struct reader *reader, bool sound, double own)
{
    if (!sound || learner->start.kept == NULL || !isfinite(own)) {
        learner->unread += !sound;
        return 0;
    }
    struct error unused;
    double p = add_expert(learner, reader, own, &unused);
    learner->unread += isnan(p) != 0;
    return isnan(p) ? 0 : log_odds_within(blp_logit(p), FURTHEST_LEARNED) - own;
}

/* Returns whether a fit is due. */
static bool take_example(struct learner *learner, const struct example *example)
{
    struct model *model = &learner->model;
    struct reader reader;
    struct error unused;
    bool sound = read_columns(learner, &reader, &example->observation, INTAKE_TO_LEARN, &unused);
    struct window_row *row = window_append(&learner->window, example->observation.situation.label,
                                           example->seq, example->observation.position);
    struct model_score score = model_score(model, &learner->window);
    row->offset = (float)log_odds_within(expert_offset(learner, &reader, sound, score.log_odds),
                                         FURTHEST_PRINTED);
    struct forecast first = example->observation.forecast.is_known
                                ? example->observation.forecast
                                : forecast_of(score.steady, model->base,
                                              model->clauses.count > 0 ? learner->search.slope : 0);
    row->first_probability = (float)blp_sigmoid(log_odds_within(
        (first.is_known ? first.log_odds : score.steady) + row->offset, FURTHEST_LEARNED));
    row->first_effect = (float)log_odds_within(first.effect, FURTHEST_PRINTED);
    double p = blp_sigmoid(score.log_odds + row->offset);
    monitor_observe(&learner->monitor, example, row, p);
    learner->search.is_audited = monitor_is_audited(&learner->monitor);
    budget_note_example(&learner->budget, &example->selection);
    learner->budget.is_selective = learner->search.is_audited || learner->monitor.selective ||
                                   2 * learner->window.seen < learner->world->last_position;
    row->picked_for =
        example->selection.kind == SELECTION_NOVEL ? example->observation.novelty.subjects : 0;
    row->biased = learner->monitor.selective && example->selection.kind != SELECTION_NONE;
    /* A nudge could lift a common row over a threshold that was set just above it. */
    if (!budget_rules(&learner->budget)) {
        model_nudge(model, &learner->window, row->label == LABEL_ANOMALY,
                    score.steady + row->offset, score.log_odds + row->offset);
    }
    if (follows_the_paper(learner)) {
        window_recut(&learner->window);
        consistent_learn(&learner->paper);
    }
    reader_close(&reader);
    return search_observe(&learner->search, row, p, example->observation.latest.age);
}

struct learner_news learner_learn(struct learner *learner, const struct example *example)
{
    assert(example->observation.situation.label != LABEL_NONE);
    bool is_due = take_example(learner, example);
    if (is_due) {
        learner_refit(learner);
    }
    struct learner_news news =
        is_due || follows_the_paper(learner) || learner->window.seen % STOCK_EVERY == 0
            ? learner_take_stock(learner, false)
            : (struct learner_news){0};
    news.report = monitor_finish_example(&learner->monitor);
    return news;
}

struct learner_news learner_correct(struct learner *learner, const struct example *example,
                                    enum label was)
{
    const struct window_row *row =
        window_relabel(&learner->window, example->seq, example->observation.situation.label, was);
    if (row != NULL) {
        monitor_correct(&learner->monitor, row, was);
    }
    if (follows_the_paper(learner)) {
        consistent_recount(&learner->paper);
    } else if (row != NULL && search_correct(&learner->search, row)) {
        learner_refit(learner);
    }
    return learner_take_stock(learner, false);
}

void learner_note_traffic(struct learner *learner, const char *id, const struct buffer *body,
                          const struct buffer *features)
{
    budget_add(&learner->budget, id, body, features);
}

double learner_score(struct learner *learner, struct observation *observation, struct error *error)
{
    struct reader reader;
    double p = NAN;
    if (read_columns(learner, &reader, observation, INTAKE_TO_SCORE, error)) {
        struct model_score score = model_score(&learner->model, &learner->window);
        observation->forecast =
            forecast_of(score.steady, learner->model.base, learner_slope(learner));
        p = add_expert(learner, &reader, score.log_odds, error);
    }
    reader_close(&reader);
    return p;
}
