#include "learner/fit/evidence.h"

#include <math.h>

#include "learner/fit/smooth.h"

/* Prior variances of a cell, rising, and ending in 0. Thresholds are compared under the middle one.
 */
static const double THRESHOLD_PRIORS[] = {0.2, 1, 3, 0};
static const double CATEGORY_PRIORS[] = {0.03, 0.1, 0.3, 1, 3, 0};
static const double STRONG_EVIDENCE = 8;

/* Log-likelihood gained by the best weight under a Gaussian prior of this precision. */
static double gain(struct tally tally, double precision, double caution)
{
    return tally.gradient * tally.gradient /
           (2 * (tally.curvature + precision + fabs(tally.gradient) * caution));
}

/* Laplace's approximation: each cell pays half of log(1 + H * prior variance) for its freedom.
 * Centring has removed one degree of freedom, which is paid back. */
static struct finding weigh_outcomes(const struct histogram *histogram, struct finding asked,
                                     struct tally total, double prior_variance)
{
    struct finding finding = {asked.split, prior_variance, .caution = asked.caution};
    double occam = 0;
    double product = 1;
    double squares = 0;
    for (size_t i = 0; i < histogram->met.count; i++) {
        struct tally tally = histogram->tallies.items[histogram->met.items[i]];
        if (histogram->met.items[i] == CODE_OTHER) {
            continue;
        }
        finding.fit += gain(tally, 1 / prior_variance, asked.caution);
        finding.cells++;
        squares += tally.curvature * tally.curvature;
        product *= 1 + tally.curvature * prior_variance;
        if (product > 1e100) {
            occam += log(product);
            product = 1;
        }
    }
    occam += log(product) - log1p(prior_variance * squares / (total.curvature + 1e-9));
    finding.evidence = finding.fit - occam / 2;
    if (histogram->met.count < 2) {
        finding.fit = finding.evidence = -INFINITY;
    }
    return finding;
}

static bool is_better(const struct finding *finding, const struct finding *best, bool by_fit)
{
    return by_fit ? finding->fit > best->fit : finding->evidence > best->evidence;
}

/* Evidence has one peak over the priors, so the search stops once it falls. */
static struct finding weigh_priors(const struct histogram *histogram, struct finding asked,
                                   struct tally total, const double *priors, bool by_fit)
{
    struct finding best = weigh_outcomes(histogram, asked, total, *priors);
    while (*++priors > 0) {
        struct finding finding = weigh_outcomes(histogram, asked, total, *priors);
        if (!is_better(&finding, &best, by_fit)) {
            break;
        }
        best = finding;
    }
    return best;
}

static struct finding search_categories(struct histogram *histogram, const struct window *window,
                                        uint32_t column, const sample *rows, bool by_fit)
{
    struct split split = {.column = column, .by_value = true};
    struct tally total = histogram_count(histogram, window, split, rows);
    struct finding best =
        weigh_priors(histogram, (struct finding){split, .caution = SEARCH_CAUTION}, total,
                     CATEGORY_PRIORS, by_fit);
    histogram_clear(histogram);
    return best;
}

/* The price of having picked one of the column's cuts. Neighbouring cuts agree closely, so they
 * count for fewer than they are. */
static double price_of_cut(const struct column *column)
{
    return 0.5 * log(1 + (double)column->cuts.count);
}

/* One numeric column's rows, by bin. */
struct binned {
    const struct column *column;
    uint32_t index;
    struct tally bins[BIN_COUNT]; /* centred */
    struct tally total;
    size_t last; /* bin in use */
};

static void bin_rows(struct binned *binned, const struct window *window, uint32_t index,
                     const sample *rows)
{
    *binned = (struct binned){.column = &window->columns.items[index], .index = index};
    histogram_count_bins(binned->column, rows, binned->bins);
    for (size_t bin = 0; bin <= CODE_FIRST + binned->column->cuts.count; bin++) {
        tally_add(&binned->total, binned->bins[bin]);
        binned->last = binned->bins[bin].curvature > 0 ? bin : binned->last;
    }
    double common = binned->total.gradient / (binned->total.curvature + 1e-9);
    for (size_t bin = 0; bin <= binned->last; bin++) {
        binned->bins[bin].gradient -= binned->bins[bin].curvature * common;
    }
}

static struct finding search_curve(const struct binned *binned, double caution)
{
    const struct cuts *cuts = &binned->column->cuts;
    const struct scale *scale = &binned->column->scale;
    struct tally outcomes[CODE_FIRST + SCALE_MAX_STEPS] = {[CODE_UNKNOWN] =
                                                               binned->bins[CODE_UNKNOWN]};
    for (size_t rank = 0, step = 0; rank <= cuts->count; rank++) {
        tally_add(&outcomes[CODE_FIRST + step], binned->bins[CODE_FIRST + rank]);
        step += step + 1 < scale->steps && cuts->at[rank] == scale->edges[step];
    }
    return smooth_weigh((struct finding){{binned->index, .scale = scale}, .caution = caution},
                        outcomes);
}

static struct finding search_thresholds(const struct binned *binned, double caution, bool by_fit)
{
    const struct column *column = binned->column;
    const struct tally *bins = binned->bins;
    size_t last = binned->last;
    struct tally low = {0};
    struct tally high = {0};
    for (size_t bin = CODE_FIRST; bin <= last; bin++) {
        tally_add(&high, bins[bin]);
    }
    /* With one bin in use, a cut beside it still tells known from unknown. */
    struct tally sides[] = {bins[CODE_UNKNOWN], bins[CODE_OTHER], high, {0, 0}};
    struct split split = {.column = binned->index};
    double best = -1;
    double precision = 1 / THRESHOLD_PRIORS[1];
    for (size_t bin = CODE_FIRST; bin < last; bin++) {
        tally_add(&low, bins[bin]);
        if (bins[bin].curvature == 0) {
            continue;
        }
        struct tally rest = {high.gradient - low.gradient, high.curvature - low.curvature};
        double fit = gain(low, precision, caution) + gain(rest, precision, caution);
        if (fit > best) {
            best = fit;
            split.threshold = column->cuts.at[bin - CODE_FIRST];
            sides[OUTCOME_LOW] = low;
            sides[OUTCOME_HIGH] = rest;
        }
    }
    if (best < 0 && last >= CODE_FIRST && column->cuts.count > 0) {
        split.threshold = column->cuts.at[last == CODE_FIRST ? 0 : last - CODE_FIRST - 1];
    }

    uint32_t met[COUNT_OF(sides)];
    struct histogram outcomes = {.tallies.items = sides, .met.items = met};
    for (uint32_t outcome = 0; outcome < COUNT_OF(sides); outcome++) {
        if (sides[outcome].curvature > 0) {
            met[outcomes.met.count++] = outcome;
        }
    }
    struct finding finding = weigh_priors(&outcomes, (struct finding){split, .caution = caution},
                                          binned->total, THRESHOLD_PRIORS, by_fit);
    finding.evidence -= price_of_cut(column);
    return finding;
}

static struct finding better_shape(const struct binned *binned, double caution)
{
    struct finding step = search_thresholds(binned, caution, false);
    struct finding curve = search_curve(binned, caution);
    return isfinite(step.fit) && curve.evidence > step.evidence ? curve : step;
}

/* Caution costs a strong step more than a curve, so that must also win without it. */
static struct finding search_shapes(const struct binned *binned)
{
    struct finding best = better_shape(binned, SEARCH_CAUTION);
    bool flattered = best.split.scale != NULL && best.evidence > STRONG_EVIDENCE &&
                     better_shape(binned, 0).split.scale == NULL;
    return flattered ? search_thresholds(binned, SEARCH_CAUTION, false) : best;
}

struct finding evidence_search(struct histogram *histogram, const struct window *window,
                               uint32_t column, const sample *rows, enum search_goal goal)
{
    const struct column *values = &window->columns.items[column];
    bool by_fit = goal == GOAL_FIT;
    struct finding best = {.fit = -INFINITY, .evidence = -INFINITY};
    if (values->bins != NULL) {
        struct binned binned;
        bin_rows(&binned, window, column, rows);
        best = goal == GOAL_CLAUSE && values->scale.steps > 0
                   ? search_shapes(&binned)
                   : search_thresholds(&binned, SEARCH_CAUTION, by_fit);
    }
    if (values->codes != NULL) {
        struct finding finding = search_categories(histogram, window, column, rows, by_fit);
        best = is_better(&finding, &best, by_fit) ? finding : best;
    }
    return best;
}

struct finding evidence_reshape(const struct window *window, uint32_t column, const sample *rows)
{
    struct binned binned;
    bin_rows(&binned, window, column, rows);
    return better_shape(&binned, 0);
}

static struct fork *fit_outcomes(const struct histogram *histogram, struct window *window,
                                 struct finding *finding, struct tally total)
{
    struct split split = finding->split;
    *finding = weigh_outcomes(histogram, *finding, total, finding->prior_variance);
    finding->evidence -= split.by_value ? 0 : price_of_cut(&window->columns.items[split.column]);

    struct fork *fork = fork_new(split, finding->prior_variance);
    double precision = 1 / fork->prior_variance;
    for (size_t i = 0; i < histogram->met.count; i++) {
        struct tally tally = histogram->tallies.items[histogram->met.items[i]];
        struct cell *cell = fork_reach(fork, histogram->met.items[i], window);
        if (cell != NULL) {
            double newton = fabs(tally.gradient) / (tally.curvature + precision);
            /* With caution it is log(observed / expected) where the label is rare. */
            cell->weight.mean =
                copysign(finding->caution > 0 ? log1p(newton) : newton, tally.gradient);
            cell->weight.variance = 1 / (WINDOW_TRUST * tally.curvature + precision);
            cell->mass = cell->attention.unsearched = tally.curvature;
        }
    }
    return fork;
}

struct fork *evidence_fit(struct histogram *histogram, struct window *window,
                          struct finding *finding, const sample *rows)
{
    struct tally total = histogram_count(histogram, window, finding->split, rows);
    struct fork *fork = finding->split.scale != NULL
                            ? smooth_fit(finding, histogram->tallies.items, window)
                            : fit_outcomes(histogram, window, finding, total);
    histogram_clear(histogram);
    return fork;
}
