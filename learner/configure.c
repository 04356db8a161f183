/* Changes other than examples: settings, guidance and approvals. */
#include "learner/state.h"

#include "blp/text/parse.h"
#include "learner/expert/adopt.h"

static bool is_allowed(const struct learner *learner, size_t clause, bool must_be_cleared)
{
    const struct learner_settings *settings = &learner->settings;
    const struct body *body = &learner->model.clauses.items[clause].body;
    bool allowed = body->count <= settings->max_body;
    for (size_t i = 0; must_be_cleared && i < body->count; i++) {
        allowed = allowed && guard_has_cleared(&learner->guard, body->columns[i]);
    }
    return allowed;
}

struct learner_news learner_configure(struct learner *learner,
                                      const struct learner_settings *settings)
{
    struct learner_settings old = learner->settings;
    bool afresh = settings_demand_consistency(settings) != settings_demand_consistency(&old) ||
                  learner->paper.count > settings->max_body;
    bool now_guarded =
        settings->admission == ADMISSION_GUARDED && old.admission != ADMISSION_GUARDED;
    bool tighter = now_guarded || settings->max_body < old.max_body;
    size_t clauses = learner->model.clauses.count;
    if (settings->seed != old.seed) {
        learner->random = random_seeded(settings->seed);
    }
    learner->settings = *settings;
    learner->paper.exhausted = false;
    learner->paper.count = afresh ? 0 : learner->paper.count;

    for (size_t i = 0; (afresh || tighter) && i < learner->model.clauses.count;) {
        if (afresh || !is_allowed(learner, i, now_guarded)) {
            model_drop_clause(&learner->model, i);
        } else {
            i++;
        }
    }
    if (learner->model.clauses.count != clauses || clauses > settings_clause_limit(settings) ||
        settings->tables != old.tables || settings->max_false_rate != old.max_false_rate ||
        settings->max_missed_rate != old.max_missed_rate ||
        settings->alarm_budget != old.alarm_budget) {
        learner_refit(learner);
    }
    return learner_take_stock(learner, false);
}

/* Features are compiled beside the start, whose rules they may use. With another arity of the
 * target they would be about something else. */
static void recompile(struct learner *learner, uint32_t at, bool same_arity)
{
    const struct background *background = &learner->start.background;
    struct column *column = &learner->window.columns.items[at];
    struct feature *old = column->feature;
    bool stays = old->kind == FEATURE_FIELD ? background_allows_field(background, old->text.field)
                                            : same_arity || old->kind == FEATURE_MEASURE;
    struct feature *new = stays ? feature_new(old->text, background) : NULL;
    if (new == NULL) {
        learner_retire(learner, at);
        return;
    }
    feature_release(old);
    column->feature = new;
    column->steps = 0;
    column->abandoned = column->from_expert = false;
}

/* The window's scores came from the program that has just been replaced. */
static void begin_again(struct learner *learner, bool same_arity)
{
    struct window *window = &learner->window;
    struct model *model = &learner->model;
    model_clear(model);
    learner->paper.count = 0;

    for (uint32_t column = 0; column < window->columns.count; column++) {
        if (window->columns.items[column].feature != NULL) {
            recompile(learner, column, same_arity);
        }
    }
    members_free(&window->members);
    if (!same_arity) {
        probes_free(&learner->guard.probes);
    }
    probes_recompile(&learner->guard.probes, &learner->start.background);
    adopt_open_clauses(&learner->start, model, window);
    if (settings_demand_consistency(&learner->settings)) {
        consistent_adopt(&learner->paper);
    }
    for (uint32_t slot = 0; slot < window_slots(window); slot++) {
        window->rows[slot].offset = 0;
    }
    alarm_guess(&learner->alarm, learner->start.background.program, model->base);
    learner->search.fitted_at = 0;
}

/* Clauses are kept in order for as long as they are allowed together. */
struct learner_news learner_set_domain(struct learner *learner, const char *text)
{
    struct model *model = &learner->model;
    domain_free(&learner->domain);
    domain_parse(&learner->domain, text);
    for (size_t i = 0; i < model->clauses.count;) {
        struct model earlier = *model;
        earlier.clauses.count = i;
        if (domain_allows(&learner->domain, &earlier, &learner->window,
                          &model->clauses.items[i].body)) {
            i++;
        } else {
            model_drop_clause(model, i);
            learner->paper.count = 0;
        }
    }
    return learner_take_stock(learner, false);
}

bool learner_set_start(struct learner *learner, const char *text, struct learner_news *news,
                       struct error *error)
{
    struct start start;
    if (!start_load(&start, text, error)) {
        return false;
    }
    bool same_arity =
        head_of(start.background.program).arity == head_of(learner->start.background.program).arity;
    start_free(&learner->start);
    learner->start = start;
    begin_again(learner, same_arity);
    *news = learner_take_stock(learner, true);
    return true;
}

bool learner_set_modes(struct learner *learner, const char *text, struct error *error)
{
    modes list = {0};
    bool good = modes_parse(&list, text, error);
    modes_free(good ? &learner->intake.modes : &list);
    learner->intake.modes = good ? list : learner->intake.modes;
    return good;
}

bool learner_approve(struct learner *learner, uint64_t number, const char *text,
                     struct approval_date date, struct error *error)
{
    struct blp_program *program = text[0] != '\0' ? blp_parse_program(text, error) : NULL;
    if (text[0] != '\0' && program == NULL) {
        return false;
    }
    monitor_approve(&learner->monitor, program != NULL ? frozen_new(number, program) : NULL, date);
    return true;
}
