#include "novelty/guide.h"

#include <math.h>

enum { TRIED_ROWS = 256, FEWEST_IN_GROUP = 8 };
static const double LEAST_EXPLAINED = 0.5;
/* A group's spread is at least this share of the field's usual range. */
static const double LEAST_SPREAD = 0.005;
/* Fits see values up to this knot, which leaves out 1% on each side. */
enum { FURTHEST_KNOT = 9 };

static double clipped(const struct marginal *marginal, size_t row)
{
    double value = marginal->values[row];
    double low = -marginal->tails.low.knots[FURTHEST_KNOT];
    double high = marginal->tails.high.knots[FURTHEST_KNOT];
    return (value < low ? low : value > high ? high : value) - tails_median(&marginal->tails);
}

struct moments {
    double count, sum, squares;
};

static void add(struct moments *moments, double value)
{
    *moments = (struct moments){moments->count + 1, moments->sum + value,
                                moments->squares + value * value};
}

static double scatter(const struct moments *moments)
{
    return moments->count > 0
               ? fmax(0, moments->squares - moments->sum * moments->sum / moments->count)
               : 0;
}

/* Each fills the guide, and returns the share of the variance that it explains. */

static double fit_line(struct guide *guide, const struct marginal *own,
                       const struct marginal *other, size_t rows)
{
    struct moments x = {0};
    struct moments y = {0};
    double products = 0;
    for (size_t row = 0; row < rows; row++) {
        double from = clipped(other, row);
        double to = clipped(own, row);
        if (!isnan(from + to)) {
            add(&x, from);
            add(&y, to);
            products += from * to;
        }
    }
    if (x.count < FEWEST_VALUES || scatter(&x) * scatter(&y) <= 0) {
        return 0;
    }
    products -= x.sum * y.sum / x.count;
    guide->slope = products / scatter(&x);
    guide->level = tails_median(&own->tails) + y.sum / y.count -
                   guide->slope * (tails_median(&other->tails) + x.sum / x.count);
    return guide->slope * products / scatter(&y);
}

static double fit_groups(struct guide *guide, const struct marginal *own,
                         const struct marginal *other, size_t rows)
{
    struct moments groups[MOST_GROUPS] = {0};
    struct moments all = {0};
    for (size_t row = 0; row < rows; row++) {
        const struct code_count *code = codes_find(&other->codes, other->values[row]);
        if (code != NULL && !isnan(own->values[row])) {
            add(&groups[code - other->codes.seen.items], clipped(own, row));
            add(&all, clipped(own, row));
        }
    }
    struct usual_range usual = tails_usual(&own->tails);
    double within = 0;
    double freedom = 0;
    for (size_t i = 0; i < other->codes.seen.count; i++) {
        const struct moments *group = &groups[i];
        double spread =
            fmax(sqrt(scatter(group) / group->count), LEAST_SPREAD * (usual.high - usual.low));
        within += scatter(group);
        freedom += fmax(0, group->count - 1);
        if (group->count >= FEWEST_IN_GROUP && spread > 0) {
            guide->groups[guide->group_count++] =
                (struct group){other->codes.seen.items[i].code,
                               tails_median(&own->tails) + group->sum / group->count, spread};
        }
    }
    return guide->group_count > 1 && freedom >= FEWEST_VALUES && scatter(&all) > 0
               ? 1 - within / freedom / (scatter(&all) / (all.count - 1))
               : 0;
}

static double try_guide(struct guide *guide, const struct marginal *own,
                        const struct marginal *other, size_t rows)
{
    *guide = (struct guide){.key = other->key};
    return other == own || !other->is_fitted || marginal_weight(other) < 1 ? 0
           : other->kind == ASPECT_NUMBER ? fit_line(guide, own, other, rows)
           : other->kind == ASPECT_CODE && other->codes.seen.count <= MOST_GROUPS
               ? fit_groups(guide, own, other, rows)
               : 0;
}

void guide_fit(struct marginal *marginal, struct marginal *const *others, size_t count, size_t rows)
{
    struct guide *guide = &marginal->guide;
    const struct marginal *best = NULL;
    double most = LEAST_EXPLAINED;
    for (size_t i = 0; marginal->kind == ASPECT_NUMBER && marginal->is_fitted && i < count; i++) {
        double explained =
            try_guide(guide, marginal, others[i], rows < TRIED_ROWS ? rows : TRIED_ROWS);
        best = explained > most ? others[i] : best;
        most = fmax(most, explained);
    }
    double residuals[SAMPLE_ROWS];
    size_t known = 0;
    if (best != NULL && try_guide(guide, marginal, best, rows) > 0) {
        for (size_t row = 0; row < rows; row++) {
            struct group expected = guide_expect(guide, best->values[row]);
            residuals[row] = (marginal->values[row] - expected.level) / expected.spread;
        }
        known = sort_known(residuals, rows, residuals);
    }
    if (known >= FEWEST_VALUES) {
        tails_fit(&guide->residuals, residuals, known);
    } else {
        *guide = (struct guide){0};
    }
}

struct group guide_expect(const struct guide *guide, double other)
{
    for (size_t i = 0; i < guide->group_count; i++) {
        if (guide->groups[i].code == other) {
            return guide->groups[i];
        }
    }
    return (struct group){other,
                          guide->group_count == 0 ? guide->level + guide->slope * other : NAN, 1};
}
