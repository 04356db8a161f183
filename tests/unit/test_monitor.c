/* The verdict and its bounds, by simulation. */
#include "tests/unit/support.h"

#include "cli/offline/toy.h"
#include "learner/monitor/report.h"

static const char LOOSE[] =
    "alarms.max_false_rate=0.3 alarms.max_missed_rate=0.3 maintenance.examples=200";

static bool is_ready(const struct detector *detector)
{
    struct report report = learner_report(detector->learner);
    bool ready = report.ready;
    report_free(&report);
    return ready;
}

/* Returns when the verdict was first ready, or 0. */
static uint64_t teach_toy(struct detector *detector, struct toy *toy, int examples, bool reversed)
{
    for (int i = 0; i < examples; i++) {
        struct situation situation = toy_next(toy);
        teach(detector, situation, (situation.label == LABEL_ANOMALY) != reversed);
    }
    struct report report = learner_report(detector->learner);
    uint64_t first = report.first_ready;
    report_free(&report);
    return first;
}

TEST(the_toy_model_is_ready_until_its_rule_is_reversed)
{
    int ready = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct detector *detector = test_detector(LOOSE);
        struct toy toy;
        toy_init(&toy, 12, true, seed);
        ready += teach_toy(detector, &toy, 5000, false) > 0 && is_ready(detector);
        teach_toy(detector, &toy, 200, true);
        assert_false(is_ready(detector));
        toy_free(&toy);
        detector_free(detector);
    }
    assert_in_range(ready, 36, 40);
}

TEST(limits_that_no_model_can_meet_are_never_met)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct detector *detector = test_detector("maintenance.examples=200");
        struct toy toy;
        toy_init(&toy, 12, true, seed);
        assert_int_equal(teach_toy(detector, &toy, 5000, false), 0);
        toy_free(&toy);
        detector_free(detector);
    }
}

static void observe(struct error_count *count, bool error, double limit)
{
    errors_observe(count, (struct error_trial){(uint64_t)count->whole.trials + 1, error, 1}, limit);
}

TEST(the_rate_bounds_cover_at_every_look)
{
    const double truths[] = {0.01, 0.2, 0.5};
    struct random random = random_seeded(1);
    for (size_t i = 0; i < COUNT_OF(truths); i++) {
        int missed = 0;
        int widened = 0;
        for (int run = 0; run < 400; run++) {
            struct error_count count = {0};
            struct rate rate = {0};
            bool ever = false;
            for (int trial = 0; trial < 2000; trial++) {
                observe(&count, random_unit(&random) < truths[i], truths[i]);
                if (trial < 100 || trial % 10 == 9) { /* late trials move the bounds little */
                    rate = errors_rate(&count, 0);
                    ever = ever || rate_excludes(&rate, truths[i]);
                }
            }
            assert_true(ever || (rate_bound(&rate, false) <= truths[i] &&
                                 truths[i] <= rate_bound(&rate, true)));
            assert_true(rate.restarts > 0 || rate.spread > 1 ||
                        rate_bound(&rate, true) < truths[i] + 0.1);
            widened += rate.spread > 1;
            missed += ever;
        }
        assert_in_range(missed, 0, 20);
        assert_in_range(widened, 0, 12);
    }
}

TEST(a_jump_restarts_the_bounds)
{
    struct error_count count = {0};
    for (int trial = 0; trial < 100000; trial++) {
        observe(&count, trial % 50 == 0, 0.1);
    }
    struct rate rate = errors_rate(&count, 0);
    assert_true(rate.restarts == 0 && rate_bound(&rate, true) < 0.025);
    for (int trial = 0; trial < 100; trial++) {
        observe(&count, trial % 2 == 0, 0.1);
    }
    rate = errors_rate(&count, 0);
    assert_true(rate.restarts == 1 && rate_bound(&rate, false) > 0.2);
}

TEST(a_burst_of_errors_counts_until_many_times_its_length_has_passed)
{
    struct error_count count = {0};
    for (int trial = 0; trial < 5000; trial++) {
        observe(&count, trial >= 500 && trial < 580, 0.1);
        struct rate rate = errors_rate(&count, 0);
        assert_true(trial < 520 || trial > 2000 || rate_bound(&rate, true) > 0.1);
        assert_true(trial < 520 || trial > 900 || rate_has_broken(&rate, 0.1));
    }
    struct rate rate = errors_rate(&count, 0);
    assert_true(rate.errors == 80 && !rate_has_broken(&rate, 0.1));
    assert_in_range((uint64_t)errors_successor(&count, 0, 0.1).inherited, 40, 100);
}

TEST(an_episode_without_errors_counts_once_and_scattered_errors_count_for_more)
{
    struct error_count clean = {0};
    struct error_count scattered = {0};
    struct random random = random_seeded(3);
    for (int trial = 0; trial < 100 * 200; trial++) {
        observe(&clean, false, 0.1);
        observe(&scattered, random_unit(&random) < 0.04, 0.1);
    }
    assert_near(errors_rate(&clean, 200).spread, 200, 5);
    struct rate rate = errors_rate(&scattered, 200);
    assert_true(rate.spread > 20 && rate_bound(&rate, true) < 0.1);
}

enum { WORLD = 40000, SAMPLE = 8000, WIDTH = 2, CUTS = 32 };

/* Draws `count` distinct numbers below `size` into the front of `pool`. */
static void draw(struct random *random, uint32_t *pool, size_t size, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = i + random_below(random, size - i);
        uint32_t drawn = pool[other];
        pool[other] = pool[i];
        pool[i] = drawn;
    }
}

/* Lemma 1: pairs of indices drawn from the whole world are mapped one to one into the sample. The
 * hypotheses "some member is below t" are nested, so their VC dimension is 1. */
static double worst_error(struct random *random, uint32_t *world, uint32_t *indices)
{
    uint32_t *image = mem_alloc(WORLD, sizeof *image);
    double hits[CUTS] = {0};
    size_t used = 0;
    draw(random, world, WORLD, SAMPLE);
    for (size_t fragment = 0; fragment < SAMPLE / WIDTH; fragment++) {
        uint32_t lowest = WORLD;
        draw(random, indices, WORLD, WIDTH);
        for (size_t i = 0; i < WIDTH; i++) {
            image[indices[i]] = image[indices[i]] > 0 ? image[indices[i]] : world[used++] + 1;
            lowest = image[indices[i]] - 1 < lowest ? image[indices[i]] - 1 : lowest;
        }
        for (size_t cut = 0; cut < CUTS; cut++) {
            hits[cut] += lowest < cut * (WORLD / CUTS);
        }
    }
    double worst = 0;
    for (size_t cut = 0; cut < CUTS; cut++) {
        double above = WORLD - (double)cut * WORLD / CUTS;
        worst = fmax(worst, fabs(hits[cut] * WIDTH / SAMPLE -
                                 (1 - above * (above - 1) / WORLD / (WORLD - 1))));
    }
    free(image);
    return worst;
}

TEST(sampling_as_in_lemma_1_stays_under_both_theorems)
{
    uint32_t *world = mem_alloc(WORLD, sizeof *world);
    uint32_t *indices = mem_alloc(WORLD, sizeof *indices);
    for (uint32_t i = 0; i < WORLD; i++) {
        world[i] = indices[i] = i;
    }
    struct vc_bound bound = vc_bound(SAMPLE, WIDTH, 1, 0.2);
    assert_true(bound.tail < 0.01 && bound.expected_error < 0.2);
    struct random random = random_seeded(2);
    double mean = 0;
    double beyond = 0;
    for (int run = 0; run < 100; run++) {
        double error = worst_error(&random, world, indices);
        mean += error / 100;
        beyond += (error >= 0.2) / 100.0;
    }
    assert_true(mean > 0.005 && mean <= bound.expected_error && beyond <= bound.tail);
    free(world);
    free(indices);
}

TEST(the_false_predictor_formulas)
{
    assert_near(exp2(false_predictors_log2(5, 2, 6)), 10 * 16 / 64.0, 1e-9);
    assert_near(false_predictor_half_way(13), 128, 0);
    /* One threshold on a line, in either direction, shatters two points. */
    assert_in_range((uint64_t)vc_dimension(1, 1, 2), 2, 40);
}

RUN_TESTS(CASE(the_toy_model_is_ready_until_its_rule_is_reversed),
          CASE(limits_that_no_model_can_meet_are_never_met),
          CASE(the_rate_bounds_cover_at_every_look), CASE(a_jump_restarts_the_bounds),
          CASE(a_burst_of_errors_counts_until_many_times_its_length_has_passed),
          CASE(an_episode_without_errors_counts_once_and_scattered_errors_count_for_more),
          CASE(sampling_as_in_lemma_1_stays_under_both_theorems),
          CASE(the_false_predictor_formulas))
