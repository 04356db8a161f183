#include "learner/search/trial.h"

#include "blp/combine.h"
#include "learner/search/place.h"
#include "learner/state.h"

enum { MAX_TRIALS = 24, TRIAL_MAX_CELLS = 8192 };

/* Nats saved on unseen examples. */
static const double WINNING_GAIN = 0.5;
static const double LOSING_GAIN = -3;

static const double ALONE_SHARE = 0.8;

static void trial_free(struct trial *trial, struct window *window)
{
    for (size_t level = 0; level < trial->context.depth; level++) {
        const struct condition *condition = &trial->context.conditions[level];
        outcome_release(window, condition->test, condition->outcome);
    }
    fork_free(trial->fork, window);
}

void trials_end(struct learner *learner, size_t at)
{
    trial_free(&learner->trials.items[at], &learner->window);
    VEC_REMOVE(&learner->trials, at);
}

static double promise(const struct trial *trial)
{
    return trial->merit + trial->gain;
}

/* The trial that a newcomer must beat, or the count if there is room. A field that is not cleared
 * has one trial at a time, since its account can stake its wealth only once in a round. */
static size_t find_rival(const struct learner *learner, const struct context *context,
                         uint32_t column, bool *same_field)
{
    size_t weakest = 0;
    for (size_t at = 0; at < learner->trials.count; at++) {
        const struct trial *trial = &learner->trials.items[at];
        *same_field =
            trial->fork->test.column == column && (!guard_has_cleared(&learner->guard, column) ||
                                                   context_equal(&trial->context, context));
        if (*same_field) {
            return at;
        }
        weakest = promise(trial) < promise(&learner->trials.items[weakest]) ? at : weakest;
    }
    return learner->trials.count < MAX_TRIALS ? learner->trials.count : weakest;
}

static void start_trial(struct learner *learner, const struct context *context,
                        struct finding finding, double merit, const sample *rows)
{
    bool same_field = false;
    size_t at = find_rival(learner, context, finding.test.column, &same_field);
    if (at < learner->trials.count) {
        /* Starting again forfeits the rival's record, so a near twin must be clearly better. */
        double rival = promise(&learner->trials.items[at]);
        if (merit <= (same_field ? 1.5 * fmax(rival, 0) + 2 : rival)) {
            return;
        }
        trials_end(learner, at);
    }
    struct window *window = &learner->window;
    struct trial trial = {.context = *context, .merit = merit, .started_at = window->seen};
    trial.fork = evidence_fit(&learner->scratch.histogram, window, &finding, rows);
    trial.evidence = finding.evidence;
    for (size_t level = 0; level < context->depth; level++) {
        outcome_hold(window, context->conditions[level].test, context->conditions[level].outcome);
    }
    VEC_PUSH(&learner->trials, trial);
}

/* A field that matters everywhere shows up in every context. If it does nearly as well alone, it
 * goes on trial alone, which keeps unrelated rules in separate clauses. */
static bool try_alone(struct learner *learner, const struct context *context, uint32_t column,
                      double evidence)
{
    static const struct context everywhere = {0};
    struct scratch *scratch = &learner->scratch;
    if (context->depth == 0) {
        return false;
    }
    struct finding alone = evidence_search(&scratch->histogram, &learner->window, column,
                                           &scratch->all, place_quest(learner, &everywhere));
    double merit = alone.evidence > ALONE_SHARE * evidence
                       ? place_merit(learner, place_find(learner, &everywhere, alone.test), &alone)
                       : 0;
    if (merit > 0) {
        start_trial(learner, &everywhere, alone, merit, &scratch->all);
    }
    return merit > 0;
}

void trials_offer(struct learner *learner, const struct context *context, struct finding finding,
                  double merit, const sample *rows)
{
    if (!try_alone(learner, context, finding.test.column, finding.evidence)) {
        start_trial(learner, context, finding, merit, rows);
    }
}

/* Tests the table on each row, then trains it on that row. */
static void score_trial(struct trial *trial, struct window *window, const sample *rows)
{
    struct fork *fork = trial->fork;
    for (size_t i = 0; i < rows->count; i++) {
        const struct window_row *row = &window->rows[rows->items[i].slot];
        struct cell *cell =
            fork_reach(fork, test_slot(window, fork->test, rows->items[i].slot), window);
        if (cell == NULL || row->label == LABEL_NONE) {
            continue;
        }
        const struct weight *weight = &cell->weight;
        double outcome = row->label == LABEL_ANOMALY;
        double lift = exp(weight->mean);
        double normaliser = 1 + row->probability * (lift - 1);
        double probability = row->probability * lift / normaliser;
        trial->gain += outcome * weight->mean - log(normaliser);
        double curvature = probability * (1 - probability);
        double damping = 1 + weight->variance * curvature;
        fork_update(fork, cell,
                    (struct step){(outcome - probability) / damping, curvature / damping});
    }
    fork_trim(fork, TRIAL_MAX_CELLS, window);
}

static bool is_lost(const struct trial *trial, uint64_t now)
{
    uint64_t patience =
        200 + (trial->started_at < WINDOW_ROWS ? trial->started_at : WINDOW_ROWS) / 2;
    return trial->gain < LOSING_GAIN || now - trial->started_at > patience;
}

/* A trial's bet rests on the program's scores, so they must not depend on the field. An expert's
 * clauses may read any field, and open ones may have been dropped only just now. */
static bool may_bet(const struct learner *learner, uint32_t column)
{
    const struct start *start = &learner->start;
    const char *name = learner->window.columns.items[column].name;
    struct feature_name parts = feature_name_parse(name);
    bool mentioned =
        start->text != NULL && (parts.definition != NULL || strpbrk(name, "'\"\\") != NULL ||
                                strstr(start->text, name) != NULL);
    return !guard_has_cleared(&learner->guard, column) && !mentioned;
}

void trials_run(struct learner *learner)
{
    struct window *window = &learner->window;
    sample *round = &learner->scratch.all;
    sample *rows = &learner->scratch.within;
    sample_span(round, window, learner->round.start, window->seen);
    for (size_t at = learner->trials.count; at-- > 0;) {
        struct trial *trial = &learner->trials.items[at];
        sample_within(rows, round, window, &trial->context);
        if (may_bet(learner, trial->fork->test.column)) {
            guard_bet(&learner->guard, BET_ON_TRIAL, learner->settings.alpha, trial->fork, window,
                      rows, NULL);
        }
        score_trial(trial, window, rows);
        if (is_lost(trial, window->seen)) {
            trials_end(learner, at);
        }
    }
}

static bool may_enter(const struct learner *learner, uint32_t column)
{
    return guard_has_cleared(&learner->guard, column) || model_uses(&learner->model, column);
}

static bool is_cleared(const struct learner *learner, const struct trial *trial)
{
    bool cleared = may_enter(learner, trial->fork->test.column);
    for (size_t level = 0; level < trial->context.depth; level++) {
        cleared = cleared && may_enter(learner, trial->context.conditions[level].test.column);
    }
    return cleared;
}

/* The most promising trial that has met both conditions, or the count. An entity's history can
 * stand in for any of its fields, and is cleared sooner, so it waits while one of those does
 * better. */
static size_t find_winner(const struct learner *learner)
{
    const struct trial *trials = learner->trials.items;
    double best_waiting = 0;
    for (size_t at = 0; at < learner->trials.count; at++) {
        bool waits = learner->guard.standings.items[trials[at].fork->test.column].by_entity &&
                     !is_cleared(learner, &trials[at]);
        best_waiting = waits ? fmax(best_waiting, promise(&trials[at])) : best_waiting;
    }
    size_t best = learner->trials.count;
    for (size_t at = 0; at < learner->trials.count; at++) {
        const struct trial *trial = &trials[at];
        bool yields =
            best_waiting > promise(trial) &&
            feature_is_history(learner->window.columns.items[trial->fork->test.column].name);
        if (trial->gain >= WINNING_GAIN && is_cleared(learner, trial) && !yields &&
            (best == learner->trials.count || promise(trial) > promise(&trials[best]))) {
            best = at;
        }
    }
    return best;
}

static void admit(struct learner *learner, size_t at, struct placement placement, double evidence)
{
    struct trial winner = learner->trials.items[at];
    VEC_REMOVE(&learner->trials, at);
    if (!try_alone(learner, &winner.context, winner.fork->test.column, evidence)) {
        place_fork(learner, placement, &winner.context, winner.fork);
        winner.fork = NULL;
    }
    trial_free(&winner, &learner->window);
}

/* Weighs a winner again, since refinements admitted meanwhile may have taken its work. It is
 * admitted, ended, or sent back with its record cut to what it can still claim. */
static void judge(struct learner *learner, size_t at)
{
    struct trial *trial = &learner->trials.items[at];
    struct scratch *scratch = &learner->scratch;
    struct finding finding = {trial->fork->test, trial->fork->prior_variance,
                              .caution = SEARCH_CAUTION};
    sample_within(&scratch->within, learner_informative(learner), &learner->window,
                  &trial->context);
    struct fork *refitted =
        evidence_fit(&scratch->histogram, &learner->window, &finding, &scratch->within);
    fork_free(trial->fork, &learner->window);
    trial->fork = refitted;

    struct placement placement = place_find(learner, &trial->context, finding.test);
    trial->merit = place_merit(learner, placement, &finding);
    if (trial->merit <= 0) {
        trials_end(learner, at);
    } else if (finding.evidence < trial->evidence / 2) {
        trial->gain = fmin(trial->gain * finding.evidence / trial->evidence, WINNING_GAIN * 0.99);
        trial->evidence = finding.evidence;
    } else {
        admit(learner, at, placement, finding.evidence);
    }
}

void trials_admit(struct learner *learner)
{
    for (size_t at = find_winner(learner); at < learner->trials.count; at = find_winner(learner)) {
        judge(learner, at);
    }
}

void trials_clear(struct learner *learner)
{
    while (learner->trials.count > 0) {
        trials_end(learner, learner->trials.count - 1);
    }
}

bool trials_use(const struct learner *learner, uint32_t column)
{
    bool used = false;
    for (size_t at = 0; at < learner->trials.count; at++) {
        const struct trial *trial = &learner->trials.items[at];
        used = used || trial->fork->test.column == column;
        for (size_t level = 0; level < trial->context.depth; level++) {
            used = used || trial->context.conditions[level].test.column == column;
        }
    }
    return used;
}

static void archive_context(struct archive *archive, struct context *context, struct window *window)
{
    size_t depth = archive_small(archive, (unsigned)context->depth, CONTEXT_MAX_DEPTH - 1);
    for (size_t level = 0; level < depth; level++) {
        struct condition *condition = &context->conditions[level];
        if (!test_archive(archive, &condition->test, window) ||
            !outcome_archive(archive, &condition->outcome, condition->test, window)) {
            return;
        }
        context->depth += archive_loading(archive); /* counts only what is held */
    }
}

void trials_archive(struct archive *archive, struct learner *learner)
{
    size_t count = archive_small(archive, (unsigned)learner->trials.count, MAX_TRIALS);
    for (size_t at = 0; at < count && !archive->failed; at++) {
        if (archive_loading(archive)) {
            VEC_PUSH(&learner->trials, (struct trial){0});
        }
        struct trial *trial = &learner->trials.items[at];
        archive_context(archive, &trial->context, &learner->window);
        fork_archive(archive, &trial->fork, &learner->window, trial->context.depth);
        archive_require(archive, trial->fork->test.column < learner->guard.standings.count);
        archive_double(archive, &trial->merit);
        archive_double(archive, &trial->evidence);
        archive_double(archive, &trial->gain);
        archive_u64(archive, &trial->started_at);
    }
}
