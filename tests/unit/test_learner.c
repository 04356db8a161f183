/* The learner on planted rules. */
#include "tests/unit/support.h"

#include "cli/offline/toy.h"
#include "learner/state.h"

static double score(struct detector *detector, struct situation situation)
{
    return test_score(detector, &situation, &(struct error){0});
}

static void teach_toy(struct detector *detector, size_t redundant, int examples)
{
    struct toy toy;
    toy_init(&toy, redundant, true, 5);
    for (int i = 0; i < examples; i++) {
        struct situation situation = toy_next(&toy);
        teach(detector, situation, situation.label == LABEL_ANOMALY);
    }
    toy_free(&toy);
}

TEST(a_threshold_and_a_category_are_found_together)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(1);
    for (int i = 0; i < 12000; i++) {
        size_t origin = random_below(&random, 5);
        double weight = 2000 * random_unit(&random);
        struct situation situation =
            test_situation("{`data`: {`origin`: `o%zu`, `weight`: %.1f, `noise`: %.3f}}", origin,
                           weight, random_unit(&random));
        teach(detector, situation,
              random_unit(&random) < (origin == 2 && weight > 1200 ? 0.7 : 0.05));
    }
    assert_fields(detector, "origin weight");
    assert_near(score(detector, test_situation("{`data`: {`origin`: `o2`, `weight`: 1500}}")), 0.7,
                0.07);
    assert_near(score(detector, test_situation("{`data`: {`origin`: `o2`, `weight`: 900}}")), 0.05,
                0.03);
    assert_near(score(detector, test_situation("{`data`: {`origin`: `o1`, `weight`: 1500}}")), 0.05,
                0.03);
    detector_free(detector);
}

TEST(unknown_is_a_value_and_not_false)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(2);
    const char *seals[] = {"true", "false", "null"};
    const double rates[] = {0.1, 0.4, 0.9};
    for (int i = 0; i < 6000; i++) {
        size_t seal = random_below(&random, 3);
        teach(detector, test_situation("{`data`: {`seal`: %s}}", seals[seal]),
              random_unit(&random) < rates[seal]);
    }
    for (size_t seal = 0; seal < 3; seal++) {
        assert_near(score(detector, test_situation("{`data`: {`seal`: %s}}", seals[seal])),
                    rates[seal], 0.05);
    }
    assert_near(score(detector, test_situation("{`data`: {`seal`: `NaN`}}")), 0.9, 0.05);
    detector_free(detector);
}

TEST(a_late_field_is_learned_and_a_useless_clause_goes)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(3);
    for (int i = 0; i < 3000; i++) {
        size_t old = random_below(&random, 2);
        teach(detector, test_situation("{`data`: {`old`: %zu}}", old),
              random_unit(&random) < (old ? 0.8 : 0.2));
    }
    assert_fields(detector, "old");
    for (int i = 0; i < 20000; i++) {
        double late = random_unit(&random);
        teach(
            detector,
            test_situation("{`data`: {`old`: %zu, `late`: %.3f}}", random_below(&random, 2), late),
            random_unit(&random) < (late > 0.7 ? 0.9 : 0.1));
    }
    assert_near(score(detector, test_situation("{`data`: {`old`: 1, `late`: 0.5}}")), 0.1, 0.03);
    assert_near(score(detector, test_situation("{`data`: {`old`: 0, `late`: 0.9}}")), 0.9, 0.03);
    for (int i = 0; i < 30000; i++) {
        double late = random_unit(&random);
        teach(
            detector,
            test_situation("{`data`: {`old`: %zu, `late`: %.3f}}", random_below(&random, 2), late),
            random_unit(&random) < (late > 0.7 ? 0.9 : 0.1));
    }
    assert_fields(detector, "late");
    detector_free(detector);
}

TEST(a_long_quiet_spell_does_not_erase_the_rule)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(9);
    for (int i = 0; i < 3000 + 2 * WINDOW_ROWS; i++) {
        bool broken = i < 3000 && random_below(&random, 10) == 0;
        teach(detector, test_situation("{`data`: {`broken`: %d}}", broken),
              i < 3000 && random_unit(&random) < (broken ? 0.7 : 0.01));
    }
    struct observation what_if = {.situation = test_situation("{`data`: {`broken`: 1}}")};
    assert_near(detector_score(detector, &what_if, &(struct error){0}), 0.7, 0.15);
    detector_free(detector);
}

TEST(separable_data_does_not_throw_the_weights)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(4);
    double loss = 0;
    for (int i = 0; i < 10000; i++) {
        size_t side = random_below(&random, 2);
        bool anomaly = side != (i % 2500 == 2499); /* four wrong labels */
        struct situation situation = test_situation("{`data`: {`side`: %zu}}", side);
        double p = score(detector, situation);
        loss -= i >= 1000 ? log(anomaly ? p : 1 - p) : 0;
        teach(detector, situation, anomaly);
    }
    assert_near(loss, 35, 25); /* the true rates would lose 35 */
    detector_free(detector);
}

TEST(memory_is_bounded_when_categories_never_repeat)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(5);
    for (int i = 0; i < 3 * WINDOW_ROWS; i++) {
        size_t sender = random_below(&random, 2) ? (size_t)i + 10 : random_below(&random, 2);
        teach(detector,
              test_situation("{`data`: {`sender`: `s%zu`, `once%d`: 1}}", sender, i / 20000),
              random_unit(&random) < (sender == 0 ? 0.9 : 0.1));
    }
    assert_near(score(detector, test_situation("{`data`: {`sender`: `s0`}}")), 0.9, 0.04);
    assert_near(score(detector, test_situation("{`data`: {`sender`: `new`}}")), 0.1, 0.05);
    for (size_t i = 0; i < detector->learner->window.columns.count; i++) {
        assert_true(detector->learner->window.columns.items[i].dictionary.entries.count <
                    WINDOW_ROWS);
    }
    assert_in_range(learner_status(detector->learner).fields_seen, 3,
                    4); /* vanished fields are retired */
    detector_free(detector);
}

/* With a uniform x as the anomaly's chance, a threshold t has false rate (1 - t)^2 and missed rate
 * t^2. The limits are strained equally where t / (1 - t) = sqrt(missed limit / false limit). */
static void check_threshold(const char *settings, double expected)
{
    struct detector *detector = test_detector(settings);
    struct random random = random_seeded(6);
    for (int i = 0; i < 15000; i++) {
        double x = random_unit(&random);
        teach(detector, test_situation("{`data`: {`x`: %.4f}}", x), random_unit(&random) < x);
    }
    struct blp_program *program = learner_program(detector->learner);
    assert_near(program->threshold, expected, 0.07);
    blp_program_free(program);
    detector_free(detector);
}

TEST(the_threshold_follows_the_limits)
{
    check_threshold("alarms.max_false_rate=0.05 alarms.max_missed_rate=0.8", 0.8);
    check_threshold("alarms.max_false_rate=0.8 alarms.max_missed_rate=0.05", 0.2);
}

TEST(the_greedy_binary_learner_fits_every_example)
{
    enum { EXAMPLES = 60 };
    struct detector *detector =
        test_detector("learner.admission=greedy learner.cpt=binary learner.max_body=0");
    struct toy toy;
    toy_init(&toy, 20, false, 1);
    for (int i = 0; i < EXAMPLES; i++) {
        struct situation situation = toy_next(&toy);
        teach(detector, situation, situation.label == LABEL_ANOMALY);
    }
    toy_free(&toy);
    toy_init(&toy, 20, false, 1);
    for (int i = 0; i < EXAMPLES; i++) {
        struct situation situation = toy_next(&toy);
        assert_near(score(detector, situation), situation.label == LABEL_ANOMALY, 0);
    }
    assert_int_equal(learner_status(detector->learner).clauses, 1);
    assert_false(learner_status(detector->learner).exhausted);
    toy_free(&toy);
    detector_free(detector);
}

TEST(guarded_binary_tables_hold_certainties)
{
    struct detector *detector = test_detector("learner.cpt=binary");
    teach_toy(detector, 5, 1000);
    assert_fields(detector, "x0");
    assert_near(score(detector, test_situation("{`data`: {`x0`: true}}")), 1, 0);
    assert_near(score(detector, test_situation("{`data`: {`x0`: false}}")), 0, 0);
    detector_free(detector);
}

TEST(turning_the_guard_on_drops_what_it_has_not_cleared)
{
    struct detector *detector = test_detector("learner.admission=greedy");
    teach_toy(detector, 12, 500);
    assert_true(learner_status(detector->learner).clauses > 1);
    struct learner_settings guarded = test_settings("");
    assert_true(detector_configure(detector, &guarded).structure);
    teach_toy(detector, 12, 2000);
    assert_fields(detector, "x0");
    detector_free(detector);
}

TEST(a_correction_moves_the_tables_and_the_counts)
{
    struct detector *detector = test_detector("");
    struct situation situation = test_situation("{`label`: true}");
    for (uint64_t seq = 1; seq <= 50; seq++) {
        situation.label = seq % 2 ? LABEL_ANOMALY : LABEL_NORMAL;
        detector_teach(detector, &situation, seq);
    }
    for (uint64_t seq = 1; seq <= 30; seq += 2) {
        situation.label = seq < 20 ? LABEL_NORMAL : LABEL_NONE;
        test_correct(detector, &situation, seq, LABEL_ANOMALY);
    }
    assert_int_equal(learner_status(detector->learner).examples, 45);
    assert_int_equal(learner_status(detector->learner).anomalies, 10);
    assert_near(score(detector, situation), 10.0 / 45, 0.08);
    detector_free(detector);
}

static size_t body_difference(const struct body *left, const struct body *right)
{
    size_t difference = 0;
    for (uint32_t column = 0; column < 6; column++) {
        difference += body_has(left, column) != body_has(right, column);
    }
    return difference;
}

static size_t best_pairing(const struct body *from, const struct body *to, size_t at, unsigned used)
{
    size_t best = at == 5 ? 0 : SIZE_MAX;
    for (size_t j = 0; at < 5 && j < 5; j++) {
        if (!(used >> j & 1)) {
            size_t cost =
                body_difference(&from[at], &to[j]) + best_pairing(from, to, at + 1, used | 1U << j);
            best = cost < best ? cost : best;
        }
    }
    return best;
}

TEST(distance_is_the_cheapest_of_all_pairings)
{
    struct random random = random_seeded(8);
    for (int round = 0; round < 300; round++) {
        struct body clauses[2][5] = {0};
        bodies programs[2];
        for (size_t side = 0; side < 2; side++) {
            programs[side] = (bodies){.items = clauses[side], .count = random_below(&random, 6)};
            for (size_t literal = 0; literal < programs[side].count * 3; literal++) {
                body_add(&clauses[side][literal / 3], (uint32_t)random_below(&random, 6));
            }
        }
        assert_int_equal(structure_distance(&programs[0], &programs[1]),
                         best_pairing(clauses[0], clauses[1], 0, 0));
    }
}

RUN_TESTS(CASE(a_threshold_and_a_category_are_found_together),
          CASE(unknown_is_a_value_and_not_false),
          CASE(a_late_field_is_learned_and_a_useless_clause_goes),
          CASE(a_long_quiet_spell_does_not_erase_the_rule),
          CASE(separable_data_does_not_throw_the_weights),
          CASE(memory_is_bounded_when_categories_never_repeat),
          CASE(the_threshold_follows_the_limits),
          CASE(the_greedy_binary_learner_fits_every_example),
          CASE(guarded_binary_tables_hold_certainties),
          CASE(turning_the_guard_on_drops_what_it_has_not_cleared),
          CASE(a_correction_moves_the_tables_and_the_counts),
          CASE(distance_is_the_cheapest_of_all_pairings))
