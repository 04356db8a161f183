/* Smooth tables, against the normal distribution and planted slopes. */
#include "tests/unit/support.h"

#include "learner/state.h"

static double gaussian(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

static double normal_density(double z)
{
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

/* The values are log-normal, so a step's score must be the mean of their logarithms. */
TEST(scores_are_those_of_a_normal_whatever_the_shape)
{
    enum { COUNT = 20000 };
    struct random random = random_seeded(1);
    double *values = mem_alloc(COUNT, sizeof *values);
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = exp(gaussian(&random));
    }
    struct cuts cuts;
    struct scale scale;
    cuts_choose(&cuts, values, COUNT);
    scale_choose(&scale, &cuts, values, COUNT);
    assert_int_equal(scale.steps, 12);
    for (size_t step = 0; step < scale.steps; step++) {
        double low = step > 0 ? log(scale.edges[step - 1]) : -INFINITY;
        double high = log(scale.edges[step]);
        double share = (erf(high * M_SQRT1_2) - erf(low * M_SQRT1_2)) / 2;
        assert_near(scale.scores[step], (normal_density(low) - normal_density(high)) / share, 0.06);
        assert_int_equal(scale_step(&scale, scale.edges[step]), step);
    }
    free(values);
}

/* The posterior's mean m and covariance C solve m = K (G - H m) and C = K - K H C. */
TEST(the_posterior_solves_the_normal_equations)
{
    struct random random = random_seeded(2);
    for (size_t steps = SCALE_MIN_STEPS; steps <= SCALE_MAX_STEPS; steps++) {
        struct curve curve = {.scale.steps = steps, .prior.roughness = 0.01};
        struct tally tallies[SCALE_MAX_STEPS];
        for (size_t i = 0; i < steps; i++) {
            tallies[i] = (struct tally){5 * gaussian(&random), 40 * random_unit(&random)};
            for (size_t term = 0; term < CURVE_TERMS; term++) {
                curve.prior.terms[term][i] = gaussian(&random);
            }
        }
        struct curve_belief belief;
        curve_solve(&curve, tallies, &belief);
        for (size_t i = 0; i < steps; i++) {
            double mean = 0;
            double link_to_first = 0;
            for (size_t j = 0; j < steps; j++) {
                double prior = i == j ? curve.prior.roughness : 0;
                for (size_t term = 0; term < CURVE_TERMS; term++) {
                    prior += curve.prior.terms[term][i] * curve.prior.terms[term][j];
                }
                mean += prior * (tallies[j].gradient - tallies[j].curvature * belief.means[j]);
                link_to_first +=
                    prior * ((j == 0) - tallies[j].curvature * belief.covariance[j][0]);
            }
            assert_near(belief.means[i], mean, 1e-9);
            assert_near(belief.covariance[i][0], link_to_first, 1e-9);
        }
    }
}

TEST(many_weak_sensors_come_close_to_the_true_model)
{
    enum { EXAMPLES = 6000 };
    struct detector *detector = test_detector("");
    struct random random = random_seeded(3);
    double excess = 0;
    for (int i = 0; i < EXAMPLES; i++) {
        double z[6];
        for (size_t sensor = 0; sensor < COUNT_OF(z); sensor++) {
            z[sensor] = gaussian(&random);
        }
        struct situation situation =
            test_situation("{`data`: {`a`: %.3f, `b`: %.3f, `c`: %.3f, `skewed`: %.4g, `bowl`: "
                           "%.3f, `noise`: %.3f}}",
                           z[0], 100 + 7 * z[1], z[2], exp(2 * z[3]), z[4], z[5]);
        double truth = blp_sigmoid(z[0] - z[1] + 0.5 * z[2] + z[3] + 0.5 * z[4] * z[4] - 1);
        double p = test_score(detector, &situation, &(struct error){0});
        excess += i < EXAMPLES / 2
                      ? 0
                      : truth * log(truth / p) + (1 - truth) * log((1 - truth) / (1 - p));
        teach(detector, situation, random_unit(&random) < truth);
    }
    assert_fields(detector, "a b bowl c skewed");
    assert_true(has_curve(detector, "skewed") && has_curve(detector, "bowl"));
    assert_near(2 * excess / EXAMPLES, 0, 0.015);
    detector_free(detector);
}

TEST(a_sharp_step_stays_a_threshold)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        struct detector *detector = test_detector("");
        struct random random = random_seeded(seed);
        for (int i = 0; i < 3000; i++) {
            double heat = gaussian(&random);
            teach(detector, test_situation("{`data`: {`heat`: %.3f}}", heat),
                  random_unit(&random) < (heat > 0.2 * (double)seed ? 0.7 : 0.05));
        }
        assert_fields(detector, "heat");
        assert_false(has_curve(detector, "heat"));
        detector_free(detector);
    }
}

TEST(domain_knowledge_sees_which_way_a_curve_runs)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(4);
    for (int i = 0; i < 2000; i++) {
        double z = gaussian(&random);
        teach(detector, test_situation("{`data`: {`seal`: %.3f}}", z),
              random_unit(&random) < blp_sigmoid(-z));
    }
    assert_true(has_curve(detector, "seal"));
    for (enum domain_kind kind = DOMAIN_RAISES; kind <= DOMAIN_LOWERS; kind++) {
        struct domain_rule rule = {kind, (char[]){"seal"}};
        struct buffer faults = {0};
        domain_check(&(domain){&rule, 1, 1}, &detector->learner->model, &detector->learner->window,
                     NULL, 0, &faults);
        assert_int_equal(faults.length > 0, kind == DOMAIN_RAISES);
        buffer_free(&faults);
    }
    detector_free(detector);
}

RUN_TESTS(CASE(scores_are_those_of_a_normal_whatever_the_shape),
          CASE(the_posterior_solves_the_normal_equations),
          CASE(many_weak_sensors_come_close_to_the_true_model),
          CASE(a_sharp_step_stays_a_threshold), CASE(domain_knowledge_sees_which_way_a_curve_runs))
