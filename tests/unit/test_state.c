/* What is printed is what scores, and what is saved is all there is. */
#include "tests/unit/support.h"

#include "blp/print.h"
#include "blp/text/parse.h"

static const char *const MODES[] = {
    "",
    "learner.admission=greedy",
    "learner.admission=greedy learner.penalty=mdl learner.max_body=5",
    "learner.admission=greedy learner.cpt=binary",
    "learner.cpt=binary",
};

/* Awkward on purpose: gaps, mixed types, names that need quotes, and a field named as the head. */
static struct situation messy_situation(struct random *random)
{
    static const char *const mixed[] = {"null", "`n/a`", "1", "2.5", "-1e30", "`?`", "`_`", "true"};
    size_t kind = random_below(random, COUNT_OF(mixed));
    size_t port = random_below(random, 1 + random_below(random, 60));
    double x = random_unit(random);
    double dial = random_unit(random) + random_unit(random) - 1;
    struct situation situation = test_situation(
        "{`data`: {`anomalous`: %s, `Port's name`: `\\u00c5 \\n%zu`, `x`: %.2f, `%s`: %.17g,"
        " `%s`: %.3f}}",
        mixed[kind], port, x, random_below(random, 4) ? "not" : "gap", random_unit(random) * x,
        random_below(random, 20) ? "dial" : "spare", 1e9 + dial);
    double log_odds =
        (double)(kind % 3) + (port % 4 == 0 ? 4 * x : 0) + (x > 0.6) * 2.0 + 3 * dial - 3;
    situation.label = random_unit(random) < blp_sigmoid(log_odds) ? LABEL_ANOMALY : LABEL_NORMAL;
    return situation;
}

static void check_printed_program(struct detector *detector, struct random *random)
{
    char *text = program_text(detector);
    struct error error = {0};
    struct blp_program *loaded = blp_parse_program(text, &error);
    assert_string_equal(error.message, "");
    struct buffer again = {0};
    blp_print_program(&again, loaded);
    assert_string_equal(again.data, text);

    struct frozen *model = frozen_new(1, loaded);
    struct arena arena = {0};
    assert_true(model->evaluator.is_whole);
    for (int i = 0; i < 60; i++) {
        struct situation situation = messy_situation(random);
        double expected = test_score(detector, &situation, &error);
        struct observation observation =
            detector_observe(detector, &situation, (struct arrival){NAN, &(uint64_t){0}}, &arena);
        assert_near(frozen_score(model, &observation, &detector->world,
                                 (struct blp_limits){100000, 100000}, &arena),
                    expected, 0);
        assert_near(engine_score(model, &observation, &detector->world), expected, 1e-12);
    }
    frozen_release(model);
    arena_free(&arena);
    buffer_free(&again);
    free(text);
}

TEST(the_printed_program_loads_and_scores_identically)
{
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
        struct detector *detector = test_detector(MODES[mode]);
        struct random random = random_seeded(mode);
        for (uint64_t seq = 1; seq <= 4000; seq++) {
            struct situation situation = messy_situation(&random);
            detector_teach(detector, &situation, seq);
            if (seq % 400 == 1) {
                check_printed_program(detector, &random);
            }
        }
        assert_true(learner_status(detector->learner).clauses > 0);

        detector_free(detector);
    }
}

static struct detector *reloaded(struct detector *detector)
{
    struct buffer bytes = {0};
    struct error error = {0};
    detector_save(detector, &bytes);
    detector_free(detector);
    detector = detector_load(bytes.data, bytes.length, &error);
    assert_string_equal(error.message, "");
    buffer_free(&bytes);
    return detector;
}

static void assert_same_state(struct detector *left, struct detector *right)
{
    struct buffer first = {0};
    struct buffer second = {0};
    detector_save(left, &first);
    detector_save(right, &second);
    assert_int_equal(first.length, second.length);
    assert_true(memcmp(first.data, second.data, first.length) == 0);
    buffer_free(&first);
    buffer_free(&second);
}

static void check_restarts(const char *mode, uint64_t examples, uint64_t every)
{
    struct detector *unbroken = test_detector(mode);
    struct detector *restarted = test_detector(mode);
    struct random random = random_seeded(examples);
    for (uint64_t seq = 1; seq <= examples; seq++) {
        struct situation situation = messy_situation(&random);
        detector_teach(unbroken, &situation, seq);
        test_score(restarted, &situation, &(struct error){0});
        detector_teach(restarted, &situation, seq);
        if (seq % 97 == 0) {
            enum label was = situation.label;
            situation.label = seq % 2 ? LABEL_NONE : LABEL_ANOMALY;
            test_correct(unbroken, &situation, seq, was);
            test_correct(restarted, &situation, seq, was);
        }
        restarted = seq % every == 0 ? reloaded(restarted) : restarted;
    }
    assert_same_state(unbroken, restarted);
    detector_free(unbroken);
    detector_free(restarted);
}

TEST(restarts_and_scores_leave_no_trace)
{
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
        check_restarts(MODES[mode], 400, 1);
        check_restarts(MODES[mode], 3000, 131);
    }
    check_restarts("", 45000, 7001); /* past the end of the window */
}

TEST(a_damaged_checkpoint_is_refused)
{
    struct detector *detector = test_detector("");
    struct random random = random_seeded(1);
    for (uint64_t seq = 1; seq <= 500; seq++) {
        struct situation situation = messy_situation(&random);
        detector_teach(detector, &situation, seq);
    }
    struct buffer bytes = {0};
    struct error error;
    detector_save(detector, &bytes);
    for (int i = 0; i < 100; i++) {
        size_t at = random_below(&random, bytes.length);
        assert_null(detector_load(bytes.data, at, &error));
        bytes.data[at] ^= 1;
        assert_null(detector_load(bytes.data, bytes.length, &error));
        assert_int_equal(error.code, ERROR_DAMAGED);
        bytes.data[at] ^= 1;
    }
    buffer_free(&bytes);
    detector_free(detector);
}

RUN_TESTS(CASE(the_printed_program_loads_and_scores_identically),
          CASE(restarts_and_scores_leave_no_trace), CASE(a_damaged_checkpoint_is_refused))
