#include "learner/fit/smooth.h"

#include <math.h>

static const double TERM_VARIANCES[] = {0.005, 0.035, 0.25, 1.7};
/* Each power of the score is this much smaller, under the prior, than the one before. */
static const double HIGHER_TERM = 0.3;
static const double ROUGHNESSES[] = {0.02, 0.12, 0.72};
static const double LEAST_ROUGHNESS = 0.002;
/* Of the curve's own variance, since the scores of its steps are only estimates. */
static const double ROUGH_SHARE = 0.01;
/* Prior log-odds. A number that matters at all mostly does so smoothly. */
static const double ODDS_OF_CURVE = 0.5;
static const double ODDS_OF_ROUGHNESS = -1;

struct weighing {
    size_t steps;
    struct tally tallies[SCALE_MAX_STEPS]; /* less what one weight for all would explain */
    double caution;
    struct curve_prior prior;
    double fit, evidence;
    double known_level, unknown_level, unknown_mass;
};

/* Makes the term orthogonal to another, so that their evidence adds up. */
static void remove_part(double *term, const double *other, const struct weighing *weighing)
{
    double product = 0;
    double square = 1e-12;
    for (size_t i = 0; i < weighing->steps; i++) {
        product += weighing->tallies[i].curvature * term[i] * other[i];
        square += weighing->tallies[i].curvature * other[i] * other[i];
    }
    double part = product / square;
    for (size_t i = 0; i < weighing->steps; i++) {
        term[i] -= part * other[i];
    }
}

static void build_terms(struct weighing *weighing, const struct scale *scale)
{
    double constant[SCALE_MAX_STEPS];
    double(*terms)[SCALE_MAX_STEPS] = weighing->prior.terms;
    for (size_t i = 0; i < weighing->steps; i++) {
        constant[i] = 1;
        terms[0][i] = scale->scores[i];
        for (size_t term = 1; term < CURVE_TERMS; term++) {
            terms[term][i] = terms[term - 1][i] * scale->scores[i] * HIGHER_TERM;
        }
    }
    for (size_t term = 0; term < CURVE_TERMS; term++) {
        remove_part(terms[term], constant, weighing);
        for (size_t lower = 0; lower < term; lower++) {
            remove_part(terms[term], terms[lower], weighing);
        }
    }
}

/* Scales the term by its best prior deviation, and takes what it explains out of `rest`. Returns
 * the sum of squares that it explains. */
static double weigh_term(struct weighing *weighing, double *term, double *rest)
{
    struct tally sum = {0, 1e-9};
    double skew = 0;
    for (size_t i = 0; i < weighing->steps; i++) {
        double square = term[i] * term[i] * weighing->tallies[i].curvature;
        sum.gradient += term[i] * weighing->tallies[i].gradient;
        sum.curvature += square;
        skew += square * term[i];
    }
    double tempered = sum.curvature + weighing->caution * fabs(sum.gradient) *
                                          fmax(0.5, fabs(skew) / sum.curvature);
    double best = -INFINITY;
    double best_fit = 0;
    double deviation = 0;
    for (size_t k = 0; k < COUNT_OF(TERM_VARIANCES); k++) {
        double fit = sum.gradient * sum.gradient / (2 * (tempered + 1 / TERM_VARIANCES[k]));
        double evidence = fit - log(1 + sum.curvature * TERM_VARIANCES[k]) / 2;
        if (!(evidence > best)) {
            break;
        }
        best = evidence;
        best_fit = fit;
        deviation = sqrt(TERM_VARIANCES[k]);
    }
    weighing->fit += best_fit;
    weighing->evidence += best;
    for (size_t i = 0; i < weighing->steps; i++) {
        rest[i] -= weighing->tallies[i].curvature * term[i] * sum.gradient / sum.curvature;
        term[i] *= deviation;
    }
    return sum.gradient * sum.gradient / (sum.curvature + 1);
}

/* What the terms leave may be worth a weight for each step. */
static void weigh_roughness(struct weighing *weighing, const double *rest)
{
    double free_share = 1 - (CURVE_TERMS + 1.0) / (double)weighing->steps;
    double best = 0;
    double best_fit = 0;
    for (size_t k = 0; k < COUNT_OF(ROUGHNESSES); k++) {
        double fit = 0;
        double product = 1;
        for (size_t i = 0; i < weighing->steps; i++) {
            double curvature = weighing->tallies[i].curvature;
            fit += rest[i] * rest[i] /
                   (2 * (curvature + 1 / ROUGHNESSES[k] + weighing->caution * fabs(rest[i])));
            product *= 1 + curvature * ROUGHNESSES[k];
        }
        double evidence = fit - log(product) * free_share / 2 + ODDS_OF_ROUGHNESS;
        if (evidence > best) {
            best = evidence;
            best_fit = fit;
            weighing->prior.roughness = ROUGHNESSES[k];
        }
    }
    weighing->fit += best_fit;
    weighing->evidence += best;
}

/* One more weight, with a prior variance of 1, tells unknown from known. */
static void weigh_unknown(struct weighing *weighing, struct tally known, struct tally unknown)
{
    double share = unknown.curvature / (known.curvature + unknown.curvature);
    double gradient = (1 - share) * unknown.gradient - share * known.gradient;
    double curvature = share * known.curvature;
    double gap = gradient / (curvature + 1 + weighing->caution * fabs(gradient));
    weighing->fit += gap * gradient / 2;
    weighing->evidence += (gap * gradient - log(1 + curvature)) / 2;
    weighing->known_level = -share * gap;
    weighing->unknown_level = (1 - share) * gap;
    weighing->unknown_mass = unknown.curvature;
}

static struct finding weigh(struct weighing *weighing, struct finding finding,
                            const struct tally *tallies)
{
    struct split split = finding.split;
    *weighing = (struct weighing){
        .steps = split.scale->steps, .caution = finding.caution, .evidence = ODDS_OF_CURVE};
    struct tally known = {0, 1e-9};
    for (size_t i = 0; i < weighing->steps; i++) {
        tally_add(&known, tallies[CODE_FIRST + i]);
    }
    double rest[SCALE_MAX_STEPS] = {0};
    for (size_t i = 0; i < weighing->steps; i++) {
        weighing->tallies[i] = tally_centred(tallies[CODE_FIRST + i], known);
        rest[i] = weighing->tallies[i].gradient;
    }
    build_terms(weighing, split.scale);
    double explained = 0;
    for (size_t term = 0; term < CURVE_TERMS; term++) {
        explained += weigh_term(weighing, weighing->prior.terms[term], rest);
    }
    weighing->prior.roughness =
        LEAST_ROUGHNESS + ROUGH_SHARE * fmin(1, explained / known.curvature);
    weigh_roughness(weighing, rest);
    if (tallies[CODE_UNKNOWN].curvature > 0) {
        weigh_unknown(weighing, known, tallies[CODE_UNKNOWN]);
    }
    return (struct finding){split,          1, weighing->fit, weighing->evidence, CURVE_TERMS + 1,
                            finding.caution};
}

struct finding smooth_weigh(struct finding finding, const struct tally *tallies)
{
    struct weighing weighing;
    return weigh(&weighing, finding, tallies);
}

struct fork *smooth_fit(struct finding *finding, const struct tally *tallies, struct window *window)
{
    struct weighing weighing;
    *finding = weigh(&weighing, *finding, tallies);
    struct fork *fork =
        fork_new_curve(finding->split.column, finding->split.scale, &weighing.prior);
    finding->split = fork->split;

    struct tally tempered[SCALE_MAX_STEPS];
    struct tally trusted[SCALE_MAX_STEPS];
    for (size_t i = 0; i < weighing.steps; i++) {
        struct tally tally = weighing.tallies[i];
        tempered[i] = (struct tally){tally.gradient,
                                     tally.curvature + weighing.caution * fabs(tally.gradient)};
        trusted[i] = (struct tally){0, WINDOW_TRUST * tally.curvature};
    }
    struct curve_belief belief;
    curve_solve(fork->curve, tempered, &belief);
    for (size_t i = 0; i < weighing.steps; i++) {
        struct cell *cell = &fork->cells.items[i];
        cell->weight.mean = weighing.known_level + belief.means[i];
        cell->mass = cell->attention.unsearched = weighing.tallies[i].curvature;
    }
    fork_set_certainty(fork, trusted);
    if (weighing.unknown_mass > 0) {
        struct cell *cell = fork_reach(fork, CODE_UNKNOWN, window);
        cell->weight.mean = weighing.unknown_level;
        cell->weight.variance = 1 / (WINDOW_TRUST * weighing.unknown_mass + 1);
        cell->mass = weighing.unknown_mass;
    }
    return fork;
}
