#include "learner/erase/forget.h"

#include "blp/print.h"
#include "blp/text/parse.h"
#include "learner/state.h"
#include "learner/stock.h"

static bool clear_texts(struct learner *learner, const struct erasure *erasure, struct error *error)
{
    bool good = true;
    struct learner_news unused;
    for (enum learner_text which = 0; good && which < TEXT_KINDS; which++) {
        good = !erasure_is_in_source(erasure, learner_text(learner, which)) ||
               learner_set_text(learner, which, "", &unused, error);
    }
    return good;
}

/* A new base, since the old one keeps the text of retracted facts. */
static uint64_t forget_facts(struct learner *learner, const struct erasure *erasure)
{
    const struct blp_facts *old = &learner->knowledge->facts;
    struct knowledge *kept = knowledge_new();
    for (size_t i = 0; i < old->stored.count; i++) {
        const struct blp_fact *fact = &old->stored.items[i].fact;
        if (fact->value.kind != BLP_UNKNOWN && !erasure_is_in_fact(erasure, fact)) {
            blp_facts_assert(&kept->facts, fact);
        }
    }
    uint64_t dropped = blp_facts_count(old) - blp_facts_count(&kept->facts);
    knowledge_release(learner->knowledge);
    learner->knowledge = kept;
    return dropped;
}

static bool is_in_name(const struct erasure *erasure, const char *column_name)
{
    struct feature_name parts = feature_name_parse(column_name);
    return erasure_is_in(erasure, column_name) ||
           (parts.definition != NULL && erasure_is_in_source(erasure, parts.definition));
}

static bool holds_category(const struct erasure *erasure, const struct column *column,
                           uint32_t code)
{
    struct blp_term symbol = dictionary_symbol(&column->dictionary, code);
    return symbol.kind == BLP_SYMBOL && erasure_is_in(erasure, symbol.text);
}

static bool context_has(const struct erasure *erasure, const struct window *window,
                        const struct context *context)
{
    bool found = false;
    for (size_t level = 0; level < context->depth; level++) {
        const struct condition *condition = &context->conditions[level];
        const struct column *column = &window->columns.items[condition->test.column];
        found = found || is_in_name(erasure, column->name) ||
                (condition->test.by_value && holds_category(erasure, column, condition->outcome));
    }
    return found;
}

/* Returns how many cells went. */
static uint64_t forget_cells(struct fork *fork, const struct erasure *erasure,
                             struct window *window)
{
    uint64_t dropped = 0;
    for (size_t i = fork->cells.count; i-- > 0;) {
        struct cell *cell = &fork->cells.items[i];
        if (fork->test.by_value &&
            holds_category(erasure, &window->columns.items[fork->test.column], cell->outcome)) {
            fork_drop_cell(fork, i, window);
            dropped++;
        } else if (cell->fork != NULL) {
            dropped += forget_cells(cell->fork, erasure, window);
        }
    }
    return dropped;
}

static void forget_in_trials(struct learner *learner, const struct erasure *erasure)
{
    struct window *window = &learner->window;
    for (size_t at = learner->trials.count; at-- > 0;) {
        struct trial *trial = &learner->trials.items[at];
        forget_cells(trial->fork, erasure, window);
        if (context_has(erasure, window, &trial->context) ||
            is_in_name(erasure, window->columns.items[trial->fork->test.column].name)) {
            trials_end(learner, at);
        }
    }
}

static void drop_column(struct learner *learner, uint32_t column)
{
    for (size_t i = learner->model.clauses.count; i-- > 0;) {
        if (body_has(&learner->model.clauses.items[i].body, column)) {
            model_drop_clause(&learner->model, i, &learner->window);
            learner->consistent.count = 0;
        }
    }
    window_retire(&learner->window, column);
    guard_retire(&learner->guard, column);
}

static void forget_values(struct column *column, const struct erasure *erasure, size_t rows)
{
    for (size_t slot = 0; column->codes != NULL && slot < rows; slot++) {
        if (holds_category(erasure, column, column->codes[slot])) {
            column_clear(column, slot);
        }
    }
}

static void forget_in_tables(struct learner *learner, const struct erasure *erasure,
                             struct forgotten *forgotten)
{
    struct window *window = &learner->window;
    forget_in_trials(learner, erasure);
    for (size_t i = 0; i < learner->model.clauses.count; i++) {
        forgotten->rows += forget_cells(learner->model.clauses.items[i].root, erasure, window);
        clause_find_body(&learner->model.clauses.items[i]);
    }
    for (uint32_t at = 0; at < window->columns.count; at++) {
        struct column *column = &window->columns.items[at];
        if (column->name != NULL && is_in_name(erasure, column->name)) {
            drop_column(learner, at);
            forgotten->fields++;
        } else {
            forget_values(column, erasure, window_size(window));
        }
    }
}

static void forget_in_features(struct learner *learner, const struct erasure *erasure)
{
    for (size_t i = learner->features.list.count; i-- > 0;) {
        if (is_in_name(erasure, learner->features.list.items[i].name)) {
            features_remove(&learner->features, i);
        }
    }
    for (size_t i = learner->probes.count; i-- > 0;) {
        probe_forget(&learner->probes.items[i], erasure->entity);
        if (erasure_is_in_source(erasure, learner->probes.items[i].text)) {
            probes_remove(&learner->probes, i);
        }
    }
}

static void forget_in_sample(struct regret *regret, const struct erasure *erasure)
{
    struct arena arena = {0};
    for (size_t i = regret->sample.count; i-- > 0;) {
        const struct remembered *kept = &regret->sample.items[i];
        struct situation situation;
        bool sound = situation_decode(kept->body.data, kept->body.length, &arena, &situation);
        situation.id = kept->id;
        if (!sound || erasure_scrub_situation(erasure, &situation, &arena)) {
            regret_remove(regret, i);
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
}

/* Replaces the model if the name is in it. */
static bool forget_in_model(struct frozen **model, const struct erasure *erasure,
                            struct error *error)
{
    if (*model == NULL) {
        return true;
    }
    struct buffer before = {0};
    struct buffer after = {0};
    blp_print_program(&before, (*model)->program);
    bool changed = erasure_scrub_program(erasure, before.data, &after);
    struct blp_program *program = changed ? blp_parse_program(after.data, error) : NULL;
    if (program != NULL) {
        uint64_t number = (*model)->number;
        frozen_release(*model);
        *model = frozen_new(number, program);
    }
    buffer_free(&before);
    buffer_free(&after);
    return !changed || program != NULL ||
           FAIL(error, ERROR_BAD_REQUEST,
                "that name is a word of the program language, so it cannot be erased");
}

static bool forget_in_models(struct learner *learner, const struct erasure *erasure,
                             struct error *error)
{
    struct monitor *monitor = &learner->monitor;
    struct frozen *before = frozen_hold(monitor->candidate.model);
    bool good = forget_in_model(&monitor->candidate.model, erasure, error) &&
                forget_in_model(&monitor->approved.model, erasure, error) &&
                forget_in_model(&monitor->regret.best, erasure, error);
    if (good && monitor->candidate.model != before) {
        scorecard_recount(&monitor->scorecard, monitor->candidate.model->program);
    }
    frozen_release(before);
    return good;
}

bool learner_forget(struct learner *learner, const struct erasure *erasure,
                    struct forgotten *forgotten, struct learner_news *news, struct error *error)
{
    uint64_t structure = learner->structure.number;
    uint64_t model = learner->model_number;
    if (!clear_texts(learner, erasure, error) || !forget_in_models(learner, erasure, error)) {
        return false;
    }
    forgotten->facts += forget_facts(learner, erasure);
    forget_in_tables(learner, erasure, forgotten);
    forget_in_features(learner, erasure);
    forget_in_sample(&learner->monitor.regret, erasure);
    past_forget(&learner->past, erasure->entity);
    stock_take(learner, false);
    *news = (struct learner_news){.structure = learner->structure.number != structure,
                                  .model = learner->model_number != model};
    return true;
}
