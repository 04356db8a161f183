/* What is printed is what scores, and what is saved is all there is. */
#include "tests/unit/support.h"

#include "blp/print.h"
#include "blp/scorer.h"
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

/* Also checks that the reasons add up. */
static double ask_the_engine(const struct assessor *assessor, const struct situation *situation)
{
    struct blp_query query = {.limits = {100000, 100000}, .wants_reasons = true};
    struct blp_answer answer;
    struct arena arena = {0};
    assert_true(assessor_ask(assessor, situation, query, &answer, &arena, &(struct error){0}));
    double p = answer.posterior.items[answer.highest];
    double log_odds = 0;
    for (size_t i = 0; i < answer.reasons.count; i++) {
        log_odds += answer.reasons.items[i].share;
    }
    assert_near(blp_sigmoid(log_odds), p, 1e-12);
    blp_answer_free(&answer);
    arena_free(&arena);
    return p;
}

static void check_printed_program(struct learner *learner, struct random *random)
{
    char *text = program_text(learner);
    struct error error = {0};
    struct blp_program *loaded = blp_parse_program(text, &error);
    assert_string_equal(error.message, "");
    struct buffer again = {0};
    blp_print_program(&again, loaded);
    assert_string_equal(again.data, text);

    struct knowledge *nothing = knowledge_new();
    struct assessor assessor = assessor_new(loaded, nothing, &(struct past){0});
    for (int i = 0; i < 60; i++) {
        struct situation situation = messy_situation(random);
        double expected = learner_score(learner, &situation, &error);
        assert_near(blp_scorer_score(assessor.scorer, situation_field, &situation), expected, 0);
        assert_near(ask_the_engine(&assessor, &situation), expected, 1e-12);
    }
    assessor_free(&assessor);
    knowledge_release(nothing);
    buffer_free(&again);
    free(text);
}

TEST(the_printed_program_loads_and_scores_identically)
{
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
        struct learner *learner = test_learner(MODES[mode]);
        struct random random = random_seeded(mode);
        for (uint64_t seq = 1; seq <= 4000; seq++) {
            struct situation situation = messy_situation(&random);
            learner_learn(learner, &situation, seq);
            if (seq % 400 == 1) {
                check_printed_program(learner, &random);
            }
        }
        assert_true(learner_status(learner).clauses > 0);
        assert_int_equal(has_curve(learner, "dial"), mode == 0);
        learner_free(learner);
    }
}

static struct learner *reloaded(struct learner *learner)
{
    struct buffer bytes = {0};
    struct error error = {0};
    learner_save(learner, &bytes);
    learner_free(learner);
    learner = learner_load(bytes.data, bytes.length, &error);
    assert_string_equal(error.message, "");
    buffer_free(&bytes);
    return learner;
}

static void assert_same_state(struct learner *left, struct learner *right)
{
    struct buffer first = {0};
    struct buffer second = {0};
    learner_save(left, &first);
    learner_save(right, &second);
    assert_int_equal(first.length, second.length);
    assert_true(memcmp(first.data, second.data, first.length) == 0);
    buffer_free(&first);
    buffer_free(&second);
}

static void check_restarts(const char *mode, uint64_t examples, uint64_t every)
{
    struct learner *unbroken = test_learner(mode);
    struct learner *restarted = test_learner(mode);
    struct random random = random_seeded(examples);
    for (uint64_t seq = 1; seq <= examples; seq++) {
        struct situation situation = messy_situation(&random);
        learner_learn(unbroken, &situation, seq);
        learner_score(restarted, &situation, &(struct error){0});
        learner_learn(restarted, &situation, seq);
        if (seq % 97 == 0) {
            enum label was = situation.label;
            situation.label = seq % 2 ? LABEL_NONE : LABEL_ANOMALY;
            learner_correct(unbroken, &situation, seq, was);
            learner_correct(restarted, &situation, seq, was);
        }
        restarted = seq % every == 0 ? reloaded(restarted) : restarted;
    }
    assert_same_state(unbroken, restarted);
    learner_free(unbroken);
    learner_free(restarted);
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
    struct learner *learner = test_learner("");
    struct random random = random_seeded(1);
    for (uint64_t seq = 1; seq <= 500; seq++) {
        struct situation situation = messy_situation(&random);
        learner_learn(learner, &situation, seq);
    }
    struct buffer bytes = {0};
    struct error error;
    learner_save(learner, &bytes);
    for (int i = 0; i < 100; i++) {
        size_t at = random_below(&random, bytes.length);
        assert_null(learner_load(bytes.data, at, &error));
        bytes.data[at] ^= 1;
        assert_null(learner_load(bytes.data, bytes.length, &error));
        assert_int_equal(error.code, ERROR_DAMAGED);
        bytes.data[at] ^= 1;
    }
    buffer_free(&bytes);
    learner_free(learner);
}

RUN_TESTS(CASE(the_printed_program_loads_and_scores_identically),
          CASE(restarts_and_scores_leave_no_trace), CASE(a_damaged_checkpoint_is_refused))
