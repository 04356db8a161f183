/*
 * The clause on the latest labels. It is fitted last, to what the other clauses got wrong on rows
 * that they had not seen, so they stand without it. It has rows only for labels as fresh as those
 * that it has met.
 */
#include "learner/search/draft.h"

#include <stdlib.h>

/* Each band of ages is so many times as wide as the one before, and is fitted by itself. */
enum { BAND_GROWTH = 4, BANDS = 12, FEWEST_IN_BAND = 32, LEAVES_IN_BAND = 8 };
static const double AGE_MARGIN = 1.25;
/* It is tried at every fit, and the guard does not cover it. */
static const double ENTRY_NATS = 10;

static const double INFLATION_PER_AGE = 0.3;
static const double UNGUARDED_INFLATION = 3;

/* One unforeseen change of label costs as many errors as the labels are old, so each row imagines
 * this share of one. */
static const double DOUBT_PER_AGE = 0.25;

struct follower {
    struct fit *fit;
    uint32_t age; /* its column */
    VEC(uint32_t) columns;
    struct tree trees[BANDS];
    double oldest[BANDS];
    struct body body;
};

static void find_columns(struct follower *follower)
{
    struct fit *fit = follower->fit;

    for (uint32_t at = 0; at < fit->window->columns.count; at++) {
        const struct feature *feature = fit->window->columns.items[at].feature;
        if (feature == NULL || !feature_is_latest(feature) ||
            !fit_allows(fit, &(struct body){1, {at}})) {
            continue;
        }
        if (feature->measure.kind == MEASURE_LABEL_AGE) {
            follower->age = at;
        } else {
            VEC_PUSH(&follower->columns, at);
        }
    }
}

static size_t band_of(double age)
{
    size_t band = 0;
    for (uint64_t top = 1; (double)top < age && band + 1 < BANDS; top *= BAND_GROWTH) {
        band++;
    }
    return band;
}

static void fit_band(struct follower *follower, size_t band, const sample *points)
{
    struct fit *fit = follower->fit;
    struct growth growth = growth_on(fit, follower->columns.items, follower->columns.count);
    growth.paid = fit->latest;
    growth.taken = follower->body;
    growth.max_leaves = LEAVES_IN_BAND;
    /* The errors of a forecast so many steps ahead come in runs of that length. */
    growth.inflation = fmax(
        1, fmin(follower->oldest[band] * INFLATION_PER_AGE,
                UNGUARDED_INFLATION * fitter_inflation(&fit->fitter, follower->columns.items[0])));
    growth.doubt = DOUBT_PER_AGE * (follower->oldest[band] - 1);
    struct tree *tree = &follower->trees[band];
    tree_grow(tree, &fit->fitter, &growth, points->items, points->count);
    for (size_t i = 0; i < tree->body.count; i++) {
        body_add(&follower->body, tree->body.columns[i]);
    }
}

static void fit_bands(struct follower *follower)
{
    struct fit *fit = follower->fit;
    const struct column *ages = &fit->window->columns.items[follower->age];
    sample bands[BANDS] = {0};
    for (size_t i = 0; i < fit->points.count; i++) {
        struct point point = fit->points.items[i];

        if (cell_is_number(ages->cells[point.slot])) {
            size_t band = band_of(ages->numbers[point.slot]);

            VEC_PUSH(&bands[band], point);
            follower->oldest[band] = fmax(follower->oldest[band], ages->numbers[point.slot]);
        }
    }
    for (size_t band = 0; band < BANDS; band++) {
        if (bands[band].count >= FEWEST_IN_BAND) {
            fit_band(follower, band, &bands[band]);
        }
        free(bands[band].items);
    }
}

static struct draft tabulate(struct follower *follower)
{
    struct draft draft = {.clause.body = follower->body};
    struct blp_pattern box[BLP_MAX_COLUMNS] = {
        {BLP_MATCH_RANGE, .range = {-INFINITY, -INFINITY, false, true}}};
    for (size_t band = 0; band < BANDS; band++) {
        const struct tree *tree = &follower->trees[band];
        if (tree->nodes.count > 0) {
            box->range.low = box->range.high;
            box->range.high =
                floor(fmin(pow(BAND_GROWTH, (double)band), AGE_MARGIN * follower->oldest[band]));
            box->range.high = band + 1 < BANDS ? box->range.high : follower->oldest[band];
        }
        if (tree->body.count > 0) {
            tree_add_rows(tree, follower->fit->window, box, tree->level, &draft.clause);
            draft.gain += tree->gain - tree->cost;
        }
    }
    return draft;
}

void follow_the_latest(struct fit *fit)
{
    struct model *model = fit->model;
    const struct learner_settings *settings = fit->search->settings;
    if (settings->tables == TABLES_BINARY || settings->max_body < 2 ||
        settings->admission == ADMISSION_GREEDY) {
        return;
    }
    struct follower follower = {fit, .age = NO_COLUMN};
    find_columns(&follower);
    if (follower.age != NO_COLUMN && follower.columns.count > 0) {

        follower.body = (struct body){1, {follower.age}};
        fit_bands(&follower);
    }
    struct draft draft = tabulate(&follower);
    if (draft_merit(&draft) > (fit->latest.count > 0 ? 0 : ENTRY_NATS) &&
        (model->clauses.count < settings->max_clauses || settings->max_clauses > 1)) {
        for (size_t row = 0; row < draft.clause.rows.count; row++) {
            draft.clause.rows.items[row].lift = draft.clause.rows.items[row].effect;
        }
        fit_install(fit, model->clauses.count, &draft);
        points_settle(fit->points.items, fit->points.count, 0, 1e9);
        print_clause(fit, model->clauses.count - 1);
    }
    clause_free(&draft.clause);
    for (size_t band = 0; band < BANDS; band++) {
        tree_free(&follower.trees[band]);
    }
    free(follower.columns.items);
}
