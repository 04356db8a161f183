#include "learner/model/model.h"

#include <stdlib.h>

#include "base/number.h"
#include "blp/combine.h"
#include "learner/settings/log_odds.h"

/* A row is printed again once its log-odds have moved this far. */
static const double FAINTEST_CHANGE = 0.02;

void model_free(struct model *model)
{
    model_clear(model);
    free(model->clauses.items);
}

double rounded_probability(double log_odds)
{
    double probability = blp_sigmoid(log_odds_within(log_odds, FURTHEST_PRINTED));
    int places = 4;
    double tail = 10 * fmin(probability, 1 - probability);
    while (tail < 1) {
        tail *= 10;
        places++;
    }
    return number_round(probability, places);
}

void model_set_base(struct model *model, double log_odds, double reference)
{
    model->rate = rounded_probability(log_odds_within(log_odds, FURTHEST_BASE));
    model->base = log_odds == reference ? reference : blp_logit(model->rate);
    model->reference = isnan(reference) ? model->base : reference;
}

struct model_score model_score(struct model *model, const struct window *window)
{
    struct model_score score = {model->base, model->base};
    for (size_t i = 0; i < model->clauses.count; i++) {
        struct clause *clause = &model->clauses.items[i];
        size_t matched = clause->matched = clause_match(clause, window);
        const struct clause_row *row =
            matched != BLP_NO_ROW ? &clause->rows.items[matched] : &(struct clause_row){0};
        score.log_odds += row->shift;
        score.steady += clause_is_latest(clause, window) ? 0 : row->shift;
    }
    return score;
}

/* Rows are independent Gaussians. The step on their sum is shared out in proportion to the
 * variances. */
static void nudge_rows(struct model *model, size_t first, size_t end, bool anomaly, double log_odds)
{
    double variance = 0;
    for (size_t i = first; i < end; i++) {
        const struct clause *clause = &model->clauses.items[i];
        variance +=
            clause->matched != BLP_NO_ROW ? clause->rows.items[clause->matched].variance : 0;
    }
    double p = blp_sigmoid(log_odds);
    double error = anomaly - p;
    /* A surprise has next to no curvature, so it is lent some, or its step would overshoot. */
    double curvature = p * (1 - p) + error * error * 0.25;
    double damping = 1 / (1 + variance * curvature);
    for (size_t i = first; i < end; i++) {
        struct clause *clause = &model->clauses.items[i];
        struct clause_row *row = clause->matched != BLP_NO_ROW
                                     ? &clause->rows.items[clause->matched]
                                     : &(struct clause_row){0};
        row->lift += row->variance * error * damping;
        row->variance *= 1 - row->variance * p * (1 - p) * damping;
        if (row->variance > 0 && fabs(row->lift - row->shift) > FAINTEST_CHANGE) {
            clause_print_row(clause, clause->matched,
                             rounded_probability(model->reference + row->lift), model->reference);
        }
    }
}

void model_nudge(struct model *model, const struct window *window, bool anomaly, double steady,
                 double whole)
{
    size_t count = model->clauses.count;
    size_t others =
        count - (count > 0 && clause_is_latest(&model->clauses.items[count - 1], window));
    nudge_rows(model, 0, others, anomaly, steady);
    if (others < count) {
        nudge_rows(model, others, count, anomaly, whole);
    }
}

void model_add_clause(struct model *model, struct clause *clause)
{
    blp_table_index(&clause->table, &clause->arena);
    VEC_PUSH(&model->clauses, *clause);
    *clause = (struct clause){0};
}

void model_drop_clause(struct model *model, size_t clause)
{
    clause_free(&model->clauses.items[clause]);
    VEC_REMOVE(&model->clauses, clause);
}

void model_clear(struct model *model)
{
    while (model->clauses.count > 0) {
        model_drop_clause(model, model->clauses.count - 1);
    }
}

bool model_uses(const struct model *model, uint32_t column)
{
    for (size_t i = 0; i < model->clauses.count; i++) {
        if (body_has(&model->clauses.items[i].body, column)) {
            return true;
        }
    }
    return false;
}

void model_archive(struct archive *archive, struct model *model, const struct window *window)
{
    archive_within(archive, &model->rate, 1e-12, 1 - 1e-12);
    archive_within(archive, &model->base, -FURTHEST_PRINTED, FURTHEST_PRINTED);
    archive_within(archive, &model->reference, -FURTHEST_PRINTED, FURTHEST_PRINTED);
    archive_within(archive, &model->intercept, -1e4, 1e4);
    ARCHIVE_VEC(archive, &model->clauses);
    for (size_t i = 0; i < model->clauses.count && !archive->failed; i++) {
        clause_archive(archive, &model->clauses.items[i], window, model->reference);
    }
}
