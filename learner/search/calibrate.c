/* From fitted effects to the probabilities that are printed. */
#include "learner/search/fit.h"

#include <stdlib.h>

#include "blp/combine.h"
#include "learner/settings/log_odds.h"

/* The precision of the belief that effects hold in full on new rows. */
static const double SLOPE_PRECISION = 30;

/* Imagined normal examples for each row in a run of anomalies. */
static const double RUN_DOUBT = 0.3;

/* Times its posterior variance, how freely a row moves between fits. New rows say more than old
 * ones of what comes next. */
static const double NUDGE = 2.5;
/* Once labels are older than this, the run that a row would follow is over before it is used. */
static const double FRESH_AGE = 30;

/* How much of their effects the tables have kept on rows that they had not seen: a logistic
 * regression on those. Newer rows count for more, having met tables more like these. */
double forward_slope(const struct fit *fit)
{
    if (fit->search->settings->tables == TABLES_BINARY || fit->model->clauses.count == 0) {
        return 1;
    }
    double slope = 1;
    double level = fit->model->base;
    for (int pass = 0; pass < 6; pass++) {
        struct tally levels = {0, 0.5};
        struct tally slopes = {SLOPE_PRECISION * (1 - slope), SLOPE_PRECISION};
        double joint = 0;
        for (size_t i = 0; i < fit->points.count; i++) {
            const struct window_row *row = &fit->window->rows[fit->points.items[i].slot];
            struct point point = fit->points.items[i];
            point.weight *= (1 - row->taint + 1e-6F) * (float)(i + 1) / (float)fit->points.count;
            point_set_odds(&point, odds_factor(level + slope * row->first_effect + row->offset));
            point.curvature += point.gradient * point.gradient / point.weight / 8;
            tally_add(&levels, (struct tally){point.gradient, point.curvature});
            tally_add(&slopes,
                      (struct tally){point.gradient * row->first_effect,
                                     point.curvature * row->first_effect * row->first_effect});
            joint += point.curvature * row->first_effect;
        }
        double step = (slopes.gradient - joint * levels.gradient / levels.curvature) /
                      (slopes.curvature - joint * joint / levels.curvature);
        step = fmax(-0.4, fmin(0.4, step));
        slope += step;
        level += fmax(-1, fmin(1, (levels.gradient - joint * step) / levels.curvature));
        if (fabs(step) < 0.01 && pass > 0) {
            break;
        }
    }
    return fmax(0.05, fmin(1, slope));
}

static double effect_of(const struct clause *clause, uint32_t row)
{
    return row < clause->rows.count && !isnan(clause->rows.items[row].effect)
               ? clause->rows.items[row].effect
               : 0;
}

/* By how much the clause alone would lift the mean odds. The tables share the way from the
 * intercept to the base rate in that proportion. */
static double lift_of(const struct fit *fit, size_t at, double slope)
{
    const struct clause *clause = &fit->model->clauses.items[at];
    double *weights = mem_alloc(clause->rows.count + 1, sizeof *weights);
    for (size_t i = 0; i < fit->points.count; i++) {
        weights[fit->rows.items[at][i]] += fit->points.items[i].weight;
    }
    double total = 1e-9;
    double mean = 1e-18;
    for (uint32_t row = 0; row <= clause->rows.count; row++) {
        total += weights[row];
        mean += weights[row] * blp_sigmoid(fit->model->intercept + slope * effect_of(clause, row));
    }
    free(weights);
    return clause->inherited
               ? 0
               : 1e-3 + fabs(log_odds_within(blp_logit(mean / total), FURTHEST_PRINTED) -
                             log_odds_within(fit->model->intercept, FURTHEST_PRINTED));
}

/* Among the traffic, and not only among what was inspected. Labels that come in runs say less, and
 * so do anomalies with no normal example beside them. */
static double base_rate(const struct fit *fit)
{
    double sums[2] = {0};
    for (size_t j = 0; j < fit->points.count; j++) {
        const struct point *point = &fit->points.items[j];
        sums[point->label > 0] += point->weight * fit->window->rows[point->slot].weight;
    }
    double anomalies = 0;
    double changes = 1;
    for (size_t i = 0; fit->model->clauses.count == 0 && i < fit->order.count; i++) {
        uint8_t label = fit->window->rows[fit->order.items[i]].label;
        anomalies += label == LABEL_ANOMALY;
        changes += i > 0 && label != fit->window->rows[fit->order.items[i - 1]].label;
    }
    double run = fmax(0, anomalies / changes - 1) * RUN_DOUBT;
    return log((sums[1] + 0.5 + run * (changes > 1) / 2) / (sums[0] + 0.5 + run));
}

void print_clause(struct fit *fit, size_t at)
{
    struct clause *clause = &fit->model->clauses.items[at];
    double reference = fit->model->reference;
    bool binary = fit->search->settings->tables == TABLES_BINARY;
    double *curvatures = mem_alloc(clause->rows.count + 1, sizeof *curvatures);
    for (size_t i = 0; i < fit->points.count; i++) {
        curvatures[fit->rows.items[at][i]] += fit->points.items[i].curvature;
    }
    double freedom = NUDGE / fmax(1, fmin(fit->search->label_age / FRESH_AGE,
                                          fitter_inflation(&fit->fitter, clause->body.columns[0])));
    for (size_t i = 0; i < clause->rows.count; i++) {
        struct clause_row *row = &clause->rows.items[i];
        row->variance = binary || isnan(row->effect)
                            ? 0
                            : freedom / (curvatures[i] + (clause->inherited ? 5 : 1));
        clause_print_row(clause, i,
                         binary ? reference + row->lift > 0
                                : rounded_probability(reference + row->lift),
                         reference);
    }
    free(curvatures);
}

void print_tables(struct fit *fit, double slope)
{
    struct model *model = fit->model;
    const struct start *start = fit->search->start;

    double *lifts = mem_alloc(model->clauses.count, sizeof *lifts);
    double all_lifts = 0;
    for (size_t at = 0; at < model->clauses.count; at++) {
        all_lifts += lifts[at] = lift_of(fit, at, slope);
        fit_scale(fit, at, slope - 1);
    }
    double level = model->intercept + points_settle(fit->points.items, fit->points.count, 0, 0.5);
    double base = start->base_is_fixed                                            ? start->reference
                  : all_lifts > 0 && start->kept == NULL                          ? base_rate(fit)
                  : model->clauses.count > 0 || start->background.program != NULL ? level
                                                                                  : base_rate(fit);
    model_set_base(model, base, start->kept != NULL ? start->reference : NAN);
    for (size_t at = 0; at < model->clauses.count; at++) {
        struct clause *clause = &model->clauses.items[at];
        double share = all_lifts > 0 ? (level - model->base) * lifts[at] / all_lifts : 0;
        for (size_t row = 0; row < clause->rows.count; row++) {
            clause->rows.items[row].lift = isnan(clause->rows.items[row].effect)
                                               ? 0
                                               : slope * clause->rows.items[row].effect + share;
        }
        print_clause(fit, at);
    }
    free(lifts);
}

void count_scores(const struct fit *fit, struct alarm_scores *scores)
{
    for (size_t i = 0; i < fit->points.count; i++) {
        const struct point *point = &fit->points.items[i];
        const struct window_row *row = &fit->window->rows[point->slot];
        /* Labels on alarms alone would push the threshold ever higher. */
        alarm_count(scores, logf(point->odds), point->label > 0,
                    row->biased ? 0 : point->weight * row->weight);
    }
}

void choose_threshold(struct fit *fit, const struct alarm_scores *more)
{
    struct search *search = fit->search;
    struct alarm_scores *scores =
        more != NULL ? mem_copy(more, 1, sizeof *more) : mem_alloc(1, sizeof *scores);
    count_scores(fit, scores);
    struct alarm_floor floor = budget_floor(search->budget);
    if (!alarm_choose(search->alarm, scores, search->settings, floor) &&
        !search->alarm->has_rates && isnan(floor.log_odds)) {
        alarm_guess(search->alarm, search->start->background.program, fit->model->base);
    }
    free(scores);
}
