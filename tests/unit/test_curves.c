/* Smooth tables, against planted slopes. */
#include "tests/unit/support.h"

#include "learner/state.h"

TEST(many_weak_sensors_come_close_to_the_true_model)
{
    enum { EXAMPLES = 6000 };
    struct detector *detector = test_detector("");
    struct random random = random_seeded(3);
    double excess = 0;
    for (int i = 0; i < EXAMPLES; i++) {
        double z[6];
        for (size_t sensor = 0; sensor < COUNT_OF(z); sensor++) {
            z[sensor] = test_gaussian(&random);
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

    assert_near(2 * excess / EXAMPLES, 0, 0.015);
    detector_free(detector);
}

TEST(a_sharp_step_stays_a_threshold)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        struct detector *detector = test_detector("");
        struct random random = random_seeded(seed);
        for (int i = 0; i < 3000; i++) {
            double heat = test_gaussian(&random);
            teach(detector, test_situation("{`data`: {`heat`: %.3f}}", heat),
                  random_unit(&random) < (heat > 0.2 * (double)seed ? 0.7 : 0.05));
        }
        assert_fields(detector, "heat");
        assert_in_range(program_rows(detector), 2, 3);
        detector_free(detector);
    }
}

TEST(domain_knowledge_sees_which_way_a_curve_runs)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(4);
    for (int i = 0; i < 2000; i++) {
        double z = test_gaussian(&random);
        teach(detector, test_situation("{`data`: {`seal`: %.3f}}", z),
              random_unit(&random) < blp_sigmoid(-z));
    }
    assert_true(program_rows(detector) > 3);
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

RUN_TESTS(CASE(many_weak_sensors_come_close_to_the_true_model),
          CASE(a_sharp_step_stays_a_threshold), CASE(domain_knowledge_sees_which_way_a_curve_runs))
