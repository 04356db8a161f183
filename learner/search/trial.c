#include "learner/search/trial.h"

#include "learner/search/place.h"

enum { MAX_TRIALS = 24, TRIAL_MAX_CELLS = 8192 };

/* Nats saved on unseen examples. */
static const double WINNING_GAIN = 0.5;
static const double LOSING_GAIN = -3;

static const double ALONE_SHARE = 0.8;

static void trial_free(struct trial *trial, struct window *window)
{
    for (size_t level = 0; level < trial->context.depth; level++) {
        const struct condition *condition = &trial->context.conditions[level];
        outcome_release(window, condition->split, condition->outcome);
    }
    fork_free(trial->fork, window);
}

static void trials_end(struct search *search, size_t at)
{
    trial_free(&search->trials.items[at], search->window);
    VEC_REMOVE(&search->trials, at);
}

static double promise(const struct trial *trial)
{
    return trial->merit + trial->gain;
}

/* The trial that a newcomer must beat, or the count if there is room. A field that is not cleared
 * has one trial at a time, since its account can stake its wealth only once in a round. */
static size_t find_rival(const struct search *search, const struct context *context,
                         uint32_t column, bool *same_field)
{
    size_t weakest = 0;
    for (size_t at = 0; at < search->trials.count; at++) {
        const struct trial *trial = &search->trials.items[at];
        *same_field =
            trial->fork->split.column == column &&
            (!guard_has_cleared(search->guard, column) || context_equal(&trial->context, context));
        if (*same_field) {
            return at;
        }
        weakest = promise(trial) < promise(&search->trials.items[weakest]) ? at : weakest;
    }
    return search->trials.count < MAX_TRIALS ? search->trials.count : weakest;
}

static void start_trial(struct search *search, const struct context *context,
                        struct finding finding, double merit, const sample *rows)
{
    bool same_field = false;
    size_t at = find_rival(search, context, finding.split.column, &same_field);
    if (at < search->trials.count) {
        /* Starting again forfeits the rival's record, so a near twin must be clearly better. */
        double rival = promise(&search->trials.items[at]);
        if (merit <= (same_field ? 1.5 * fmax(rival, 0) + 2 : rival)) {
            return;
        }
        trials_end(search, at);
    }
    struct window *window = search->window;
    struct trial trial = {.context = *context, .merit = merit, .started_at = window->seen};
    trial.fork = evidence_fit(&search->scratch.histogram, window, &finding, rows);
    trial.evidence = finding.evidence;
    for (size_t level = 0; level < context->depth; level++) {
        outcome_hold(window, context->conditions[level].split, context->conditions[level].outcome);
    }
    VEC_PUSH(&search->trials, trial);
}

/* A field that matters everywhere shows up in every context. If it does nearly as well alone, it
 * goes on trial alone, which keeps unrelated rules in separate clauses. */
static bool try_alone(struct search *search, const struct context *context, uint32_t column,
                      double evidence)
{
    static const struct context everywhere = {0};
    struct scratch *scratch = &search->scratch;
    if (context->depth == 0) {
        return false;
    }
    struct finding alone = evidence_search(&scratch->histogram, search->window, column,
                                           &scratch->all, place_goal(search, &everywhere));
    double merit = alone.evidence > ALONE_SHARE * evidence
                       ? place_merit(search, place_find(search, &everywhere, alone.split), &alone)
                       : 0;
    if (merit > 0) {
        start_trial(search, &everywhere, alone, merit, &scratch->all);
    }
    return merit > 0;
}

void trials_offer(struct search *search, const struct context *context, struct finding finding,
                  double merit, const sample *rows)
{
    if (!try_alone(search, context, finding.split.column, finding.evidence)) {
        start_trial(search, context, finding, merit, rows);
    }
}

/* Tests the table on each row, then trains it on that row. */
static void score_trial(struct trial *trial, struct window *window, const sample *rows)
{
    struct fork *fork = trial->fork;
    for (size_t i = 0; i < rows->count; i++) {
        const struct window_row *row = &window->rows[rows->items[i].slot];
        struct cell *cell =
            fork_reach(fork, split_slot(window, fork->split, rows->items[i].slot), window);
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
static bool may_bet(const struct search *search, uint32_t column)
{
    const struct start *start = search->start;
    const struct feature *feature = search->window->columns.items[column].feature;
    const char *name = feature->text.field;
    bool mentioned = start->background.text != NULL &&
                     (feature->kind != FEATURE_FIELD || strpbrk(name, "'\"\\") != NULL ||
                      strstr(start->background.text, name) != NULL);
    return !guard_has_cleared(search->guard, column) && !mentioned;
}

void trials_run(struct search *search)
{
    struct window *window = search->window;
    sample *round = &search->scratch.all;
    sample *rows = &search->scratch.within;
    sample_span(round, window, search->round->start, window->seen);
    for (size_t at = search->trials.count; at-- > 0;) {
        struct trial *trial = &search->trials.items[at];
        sample_within(rows, round, window, &trial->context);
        if (may_bet(search, trial->fork->split.column)) {
            guard_bet(search->guard, BET_ON_TRIAL, trial->fork, rows, NULL);
        }
        score_trial(trial, window, rows);
        if (is_lost(trial, window->seen)) {
            trials_end(search, at);
        }
    }
}

static bool may_enter(const struct search *search, uint32_t column)
{
    return guard_has_cleared(search->guard, column) || model_uses(search->model, column);
}

static bool is_cleared(const struct search *search, const struct trial *trial)
{
    bool cleared = may_enter(search, trial->fork->split.column);
    for (size_t level = 0; level < trial->context.depth; level++) {
        cleared = cleared && may_enter(search, trial->context.conditions[level].split.column);
    }
    return cleared;
}

/* The most promising trial that has met both conditions, or the count. An entity's history can
 * stand in for any of its fields, and is cleared sooner, so it waits while one of those does
 * better. */
static size_t find_winner(const struct search *search)
{
    const struct trial *trials = search->trials.items;
    double best_waiting = 0;
    for (size_t at = 0; at < search->trials.count; at++) {
        bool waits = search->guard->standings.items[trials[at].fork->split.column].by_entity &&
                     !is_cleared(search, &trials[at]);
        best_waiting = waits ? fmax(best_waiting, promise(&trials[at])) : best_waiting;
    }
    size_t best = search->trials.count;
    for (size_t at = 0; at < search->trials.count; at++) {
        const struct trial *trial = &trials[at];
        bool yields = best_waiting > promise(trial) &&
                      search->window->columns.items[trial->fork->split.column].feature->kind ==
                          FEATURE_HISTORY;
        if (trial->gain >= WINNING_GAIN && is_cleared(search, trial) && !yields &&
            (best == search->trials.count || promise(trial) > promise(&trials[best]))) {
            best = at;
        }
    }
    return best;
}

static void admit(struct search *search, size_t at, struct placement placement, double evidence)
{
    struct trial winner = search->trials.items[at];
    VEC_REMOVE(&search->trials, at);
    if (!try_alone(search, &winner.context, winner.fork->split.column, evidence)) {
        place_fork(search, placement, &winner.context, winner.fork);
        winner.fork = NULL;
    }
    trial_free(&winner, search->window);
}

/* Weighs a winner again, since refinements admitted meanwhile may have taken its work. It is
 * admitted, ended, or sent back with its record cut to what it can still claim. */
static void judge(struct search *search, size_t at)
{
    struct trial *trial = &search->trials.items[at];
    struct scratch *scratch = &search->scratch;
    struct finding finding = {trial->fork->split, trial->fork->prior_variance,
                              .caution = SEARCH_CAUTION};
    sample_within(&scratch->within, search_informative(search), search->window, &trial->context);
    struct fork *refitted =
        evidence_fit(&scratch->histogram, search->window, &finding, &scratch->within);
    fork_free(trial->fork, search->window);
    trial->fork = refitted;

    struct placement placement = place_find(search, &trial->context, finding.split);
    trial->merit = place_merit(search, placement, &finding);
    if (trial->merit <= 0) {
        trials_end(search, at);
    } else if (finding.evidence < trial->evidence / 2) {
        trial->gain = fmin(trial->gain * finding.evidence / trial->evidence, WINNING_GAIN * 0.99);
        trial->evidence = finding.evidence;
    } else {
        admit(search, at, placement, finding.evidence);
    }
}

void trials_admit(struct search *search)
{
    for (size_t at = find_winner(search); at < search->trials.count; at = find_winner(search)) {
        judge(search, at);
    }
}

void trials_clear(struct search *search)
{
    while (search->trials.count > 0) {
        trials_end(search, search->trials.count - 1);
    }
}

bool trials_use(const struct search *search, uint32_t column)
{
    bool used = false;
    for (size_t at = 0; at < search->trials.count; at++) {
        const struct trial *trial = &search->trials.items[at];
        used = used || trial->fork->split.column == column;
        for (size_t level = 0; level < trial->context.depth; level++) {
            used = used || trial->context.conditions[level].split.column == column;
        }
    }
    return used;
}

static void archive_context(struct archive *archive, struct context *context, struct window *window)
{
    size_t depth = archive_small(archive, (unsigned)context->depth, CONTEXT_MAX_DEPTH - 1);
    for (size_t level = 0; level < depth; level++) {
        struct condition *condition = &context->conditions[level];
        if (!split_archive(archive, &condition->split, window) ||
            !outcome_archive(archive, &condition->outcome, condition->split, window)) {
            return;
        }
        context->depth += archive_loading(archive); /* counts only what is held */
    }
}

void trials_archive(struct archive *archive, struct search *search)
{
    size_t count = archive_small(archive, (unsigned)search->trials.count, MAX_TRIALS);
    for (size_t at = 0; at < count && !archive->failed; at++) {
        if (archive_loading(archive)) {
            VEC_PUSH(&search->trials, (struct trial){0});
        }
        struct trial *trial = &search->trials.items[at];
        archive_context(archive, &trial->context, search->window);
        fork_archive(archive, &trial->fork, search->window, trial->context.depth);
        archive_require(archive, trial->fork->split.column < search->guard->standings.count);
        archive_double(archive, &trial->merit);
        archive_double(archive, &trial->evidence);
        archive_double(archive, &trial->gain);
        archive_u64(archive, &trial->started_at);
    }
}

static bool context_has(const struct erasure *erasure, const struct window *window,
                        const struct context *context)
{
    bool found = false;
    for (size_t level = 0; level < context->depth; level++) {
        const struct condition *condition = &context->conditions[level];
        const struct column *column = &window->columns.items[condition->split.column];
        found = found || feature_has_name(column->feature, erasure) ||
                (condition->split.by_value && column_names(column, condition->outcome, erasure));
    }
    return found;
}

void trials_forget(struct search *search, const struct erasure *erasure)
{
    struct window *window = search->window;
    for (size_t at = search->trials.count; at-- > 0;) {
        struct trial *trial = &search->trials.items[at];
        fork_forget(trial->fork, erasure, window);
        if (context_has(erasure, window, &trial->context) ||
            feature_has_name(window->columns.items[trial->fork->split.column].feature, erasure)) {
            trials_end(search, at);
        }
    }
}
