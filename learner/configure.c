/* Changes other than examples: settings, the starting program, and the knowledge base. */
#include "blp/text/parse.h"
#include "learner/expert/adopt.h"
#include "learner/state.h"
#include "learner/stock.h"

static bool is_allowed(const struct learner *learner, size_t clause, bool must_be_cleared)
{
    const struct learner_settings *settings = &learner->settings;
    const struct body *body = &learner->model.clauses.items[clause].body;
    bool allowed = clause < settings_clause_limit(settings) && body->count <= settings->max_body;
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
                  learner->consistent.count > settings->max_body;
    bool now_guarded =
        settings->admission == ADMISSION_GUARDED && old.admission != ADMISSION_GUARDED;
    bool tighter = now_guarded || settings->max_body < old.max_body ||
                   settings_clause_limit(settings) < settings_clause_limit(&old);
    if (settings->seed != old.seed) {
        learner->random = random_seeded(settings->seed);
    }
    learner->settings = *settings;
    learner->consistent.exhausted = false;
    learner->consistent.count = afresh ? 0 : learner->consistent.count;

    for (size_t i = 0; (afresh || tighter) && i < learner->model.clauses.count;) {
        if (afresh || !is_allowed(learner, i, now_guarded)) {
            model_drop_clause(&learner->model, i, &learner->window);
        } else {
            i++;
        }
    }
    /* This round's scores may have come from a field that is no longer allowed. */
    if (afresh || tighter || settings->admission != old.admission) {
        trials_clear(learner);
    }
    stock_choose_threshold(learner);
    return stock_take(learner, false);
}

/* Features are compiled beside the start, whose rules they may use. */
static void recompile(struct learner *learner)
{
    struct buffer bytes = {0};
    struct archive archive = archive_saver(&bytes);
    probes_archive(&archive, &learner->probes, &learner->start);
    probes_free(&learner->probes);
    archive = archive_loader(bytes.data, bytes.length);
    probes_archive(&archive, &learner->probes, &learner->start);
    buffer_free(&bytes);

    struct features old = learner->features;
    learner->features = (struct features){.abandoned = old.abandoned};
    for (size_t i = 0; i < old.list.count; i++) {
        features_add(&learner->features, old.list.items[i].name, &learner->start);
    }
    features_free(&old);
}

/* The window's scores came from the program that has just been replaced. */
static void begin_again(struct learner *learner)
{
    struct window *window = &learner->window;
    struct model *model = &learner->model;
    trials_clear(learner);
    while (model->clauses.count > 0) {
        model_drop_clause(model, 0, window);
    }
    model_free(model, window);
    model_init(model);
    learner->consistent.count = 0;
    learner->alarm = (struct alarm){0};
    for (uint32_t column = 0; column < window->columns.count; column++) {
        const char *name = window->columns.items[column].name;
        window->columns.items[column].from_expert = false;
        if (name != NULL && !learner_may_use(learner, name)) {
            window_retire(window, column);
            guard_retire(&learner->guard, column);
        }
    }
    adopt_open_clauses(learner);
    if (settings_demand_consistency(&learner->settings)) {
        consistent_adopt(learner);
    }
    for (uint32_t slot = 0; slot < window_size(window); slot++) {
        double log_odds = model->base.mean;
        for (size_t i = 0; i < model->clauses.count; i++) {
            log_odds += fork_sum(model->clauses.items[i].root, window, slot);
        }
        window_set_log_odds(&window->rows[slot], log_odds);
    }
    stock_choose_threshold(learner);
}

static bool set_start(struct learner *learner, const char *text, struct error *error)
{
    struct start start;
    if (!start_load(&start, text, error)) {
        return false;
    }
    if (start_head(&start).arity != start_head(&learner->start).arity) {
        features_free(&learner->features);
        probes_free(&learner->probes);
    }
    start_free(&learner->start);
    learner->start = start;
    recompile(learner);
    begin_again(learner);
    return true;
}

/* The facts of the old text go, and those of the new one come. */
static bool set_facts(struct learner *learner, const char *text, struct error *error)
{
    struct arena arena = {0};
    blp_fact_list old = {0};
    blp_fact_list new = {0};
    bool good = blp_parse_facts(learner_text(learner, TEXT_FACTS), &arena, &old, error) &&
                blp_parse_facts(text, &arena, &new, error);
    if (good) {
        knowledge_change(&learner->knowledge, old.items, old.count, true);
        knowledge_change(&learner->knowledge, new.items, new.count, false);
    }
    free(old.items);
    free(new.items);
    arena_free(&arena);
    return good;
}

static bool set_modes(struct learner *learner, const char *text, struct error *error)
{
    modes list = {0};
    bool good = modes_parse(&list, text, error);
    modes_free(good ? &learner->modes : &list);
    learner->modes = good ? list : learner->modes;
    return good;
}

/* Clauses are kept in order for as long as they are allowed together. */
static bool set_domain(struct learner *learner, const char *text, struct error *error)
{
    (void)error;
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
            model_drop_clause(model, i, &learner->window);
            learner->consistent.count = 0;
        }
    }
    return true;
}

bool learner_set_text(struct learner *learner, enum learner_text which, const char *text,
                      struct learner_news *news, struct error *error)
{
    if (!(which == TEXT_START   ? set_start
          : which == TEXT_FACTS ? set_facts
          : which == TEXT_MODES ? set_modes
                                : set_domain)(learner, text, error)) {
        return false;
    }
    free(learner->texts[which]);
    learner->texts[which] = mem_text(text);
    *news = stock_take(learner, which == TEXT_START);
    return true;
}

const char *learner_text(const struct learner *learner, enum learner_text which)
{
    return learner->texts[which] != NULL ? learner->texts[which] : "";
}

void learner_change_facts(struct learner *learner, const struct blp_fact *facts, size_t count,
                          bool retract)
{
    knowledge_change(&learner->knowledge, facts, count, retract);
}
