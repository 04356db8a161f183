#include "learner/search/fit.h"

#include "learner/search/combine.h"
#include <stdlib.h>

/* A fit is due when the window has grown by one part in so many: more while it is young and fits
 * are cheap. */
static const double PARTS = 10;
static const double YOUNG_PARTS = 16;
static const double AUDITED_PARTS = 32; /* few labels come, and each fit may change little */
enum { YOUNG_ROWS = 2000, SHORTEST_WAIT = 8, CHECKED_EVERY = 32, AGED_EXAMPLES = 256 };

/* It comes sooner if the loss has been so many times the usual, by so many nats in all. */
static const double SURPRISE_FACTOR = 1.5;
static const double SURPRISE_NATS = 25;
static const double HASTY_PARTS = 48;

/* Or if one part in so many of the rarer label's count has been corrected. */
enum { CORRECTED_PARTS = 100 };
/* Once one part in so many has been, the scores that were given meanwhile say nothing of the
 * tables. */
enum { TAINTING_PARTS = 20 };

/* Beyond so many rows, only one fit in THOROUGH_EVERY is thorough. */
enum { THOROUGH_ROWS = 3000 };

enum { THOROUGH_EVERY = 2, MOST_ADDED = 4, AFRESH_EVERY = 4 };

static bool is_surprised(const struct search *search)
{
    return search->loss > SURPRISE_FACTOR * search->usual_loss *
                                  (double)(search->window->seen - search->fitted_at) +
                              SURPRISE_NATS;
}

/* In a large window, a new tactic would otherwise wait for thousands of other labels. */
static bool novelty_has_paid(const struct search *search, const struct window_row *row)
{
    const struct window *window = search->window;
    size_t found = 0;
    for (uint64_t back = 1; row_is_novel_anomaly(row) && back <= window->seen - search->fitted_at &&
                            back <= window_size(window);
         back++) {
        found += row_is_novel_anomaly(&window->rows[window_slot(window, window->seen - back)]);
    }
    return found >= TELLING_ANOMALIES;
}

bool search_observe(struct search *search, const struct window_row *row, double p,
                    uint64_t label_age)
{
    const struct window *window = search->window;
    search->label_age += ((double)label_age - search->label_age) / AGED_EXAMPLES;
    double size = (double)window_size(window);
    double since = (double)(window->seen - search->fitted_at);
    search->loss -= log(fmax(1e-6, row->label == LABEL_ANOMALY ? p : 1 - p));
    bool surprised = since * HASTY_PARTS >= size && is_surprised(search);
    bool grown = since * (search->is_audited  ? AUDITED_PARTS
                          : size < YOUNG_ROWS ? YOUNG_PARTS
                                              : PARTS) >=
                 size - since;
    return size < SHORTEST_WAIT ||
           (since >= SHORTEST_WAIT &&
            (grown || surprised || novelty_has_paid(search, row) ||
             (window->seen % CHECKED_EVERY == 0 && guard_is_impatient(search->guard))));
}

/* In the window. */
static double rarer_labels(const struct window *window)
{
    uint64_t normal = window->examples - window->anomalies;
    return (double)(window->anomalies < normal ? window->anomalies : normal) *
           (double)window_size(window) / (double)window->seen;
}

bool search_correct(struct search *search, const struct window_row *row)
{
    search->first_corrected = search->corrections++ == 0 || row->example < search->first_corrected
                                  ? row->example
                                  : search->first_corrected;
    return (double)search->corrections * CORRECTED_PARTS >= rarer_labels(search->window);
}

static void taint_first_scores(struct search *search)
{
    struct window *window = search->window;
    float taint =
        (float)(TAINTING_PARTS * (double)search->corrections / (rarer_labels(window) + 1));
    for (size_t slot = 0; search->corrections > 0 && slot < window_slots(window); slot++) {
        struct window_row *row = &window->rows[slot];
        row->taint =
            row->example >= search->first_corrected ? fminf(1, row->taint + taint) : row->taint;
    }
}

/* Weighting the loss moves the best log-odds of every row alike, so the tables still give true
 * probabilities. No weight is above 1, so evidence is never overstated. */
static void fit_weigh(struct fit *fit, double normal, double anomaly)
{
    for (size_t i = 0; i < fit->points.count; i++) {
        struct point *point = &fit->points.items[i];
        point->weight *= (float)(point->label > 0 ? anomaly : normal);
    }
    fit_settle(fit);
}

void search_fit(struct search *search, bool may_revise)
{
    double cost = search->settings->miss_cost;
    taint_first_scores(search);
    window_recut(search->window);
    guard_begin(search->guard);
    struct fit fit;
    fit_open(&fit, search);
    fit.is_thorough = window_size(search->window) < THOROUGH_ROWS || search->is_audited ||
                      search->fits % THOROUGH_EVERY == 0 || is_surprised(search);
    fit_settle(&fit);
    if (may_revise) {
        forget_the_outdated(&fit);
    }
    if (cost != 1) {
        fit_weigh(&fit, 1 / fmax(1, cost), cost / fmax(1, cost));
    }
    if (may_revise) {
        revise_clauses(&fit);
    }
    trim_clauses(&fit);
    if (fit.is_thorough) {
        combine_in_turn(&fit);
    }
    if (is_surprised(search)) {
        scout_since(&fit, search->fitted_at);
    }
    look_at_the_due(&fit);
    scout_the_novel(&fit);
    add_single_columns(&fit, MOST_ADDED);
    combine_members(&fit, may_revise);
    if (fit.is_thorough && may_revise) {
        widen_clauses(&fit);
        merge_clauses(&fit);
    }
    if (fit.is_thorough) {
        add_interactions(&fit);
    }
    if (may_revise && search->fits % AFRESH_EVERY == 1) {
        start_afresh(&fit);
    }
    if (cost != 1) {
        fit_weigh(&fit, fmax(1, cost), fmax(1, cost) / cost);
    }
    search->slope = forward_slope(&fit);
    print_tables(&fit, search->slope);
    /* The threshold must also serve once the labels have stopped. */
    struct alarm_scores *scores = mem_alloc(1, sizeof *scores);
    count_scores(&fit, scores);
    size_t steady = search->model->clauses.count;
    follow_the_latest(&fit);
    choose_threshold(&fit, search->model->clauses.count > steady ? scores : NULL);
    free(scores);
    combine_retire(&fit);
    fit_close(&fit);
    uint64_t since = search->window->seen - search->fitted_at;
    search->usual_loss =
        since > 0 ? (search->usual_loss + search->loss / (double)since) / 2 : search->usual_loss;
    search->loss = 0;
    search->fitted_at = search->window->seen;
    search->corrections = 0;
    search->fits++;
}

void search_choose_threshold(struct search *search)
{
    struct fit fit = {search, search->model, .window = search->window};
    window_order(fit.window, &fit.order);
    sample_draw(&fit.points, fit.window, &fit.order);
    for (size_t i = 0; i < fit.points.count; i++) {
        struct point *point = &fit.points.items[i];
        float first =
            fminf(1 - 1e-6F, fmaxf(1e-6F, fit.window->rows[point->slot].first_probability));
        point->odds = first / (1 - first);
    }
    choose_threshold(&fit, NULL);
    fit_close(&fit);
    search->fitted_at = search->window->seen;
}

void search_archive(struct archive *archive, struct search *search)
{
    archive_u64(archive, &search->fitted_at);
    archive_u64(archive, &search->fits);
    archive_within(archive, &search->slope, 0, 1);
    archive_double(archive, &search->label_age);
    archive_u64(archive, &search->scouted);
    archive_u64(archive, &search->paired);
    archive_double(archive, &search->loss);
    archive_double(archive, &search->usual_loss);
    archive_u64(archive, &search->corrections);
    archive_u64(archive, &search->first_corrected);
    archive_require(archive, search->fitted_at <= search->window->seen);
}
