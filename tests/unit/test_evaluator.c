/* The evaluator against the general engine, on random programs and worlds. */
#include "tests/unit/support.h"

#include <math.h>

#include "blp/text/parse.h"

static const struct {
    const char *literal;
    bool numeric;
} FEATURES[] = {
    {"load(S)", true},
    {"port(S)", false},
    {"flag(S)", false},
    {"absent(S)", false},
    {"count { Crew : crew(S, Crew), cleared(Crew) = false }", true},
    {"max { X : crew(S, Crew), age(Crew) = X }", true},
    {"the { X : ship(S, Ship), owner(Ship, Owner), land(Owner) = X }", false},
    {"the { X : ship(S, Ship), anomaly_rate(Ship) = X }", true},
};

/* Rows overlap and leave gaps, so that their order and the lack of one both matter. */
static struct blp_program *random_program(struct random *random)
{
    static const char *const CELLS[2][5] = {{"a", "b", "true", "?", "_"},
                                            {"<= 0.3", "> 1", "0", "?", "_"}};
    struct buffer text = {0};
    buffer_printf(&text,
                  "target odd/1. combine odd/1 log_odds. input load/1, port/1, flag/1, absent/1, "
                  "crew/2, cleared/1, "
                  "age/1, ship/2, owner/2, land/1, anomaly_rate/1. odd(S) { %.3f }.",
                  0.01 + 0.5 * random_unit(random));
    for (size_t clauses = random_below(random, 6); clauses > 0; clauses--) {
        size_t first = random_below(random, COUNT_OF(FEATURES));
        size_t columns = 1 + random_below(random, 3);
        for (size_t i = 0; i < columns; i++) {
            buffer_printf(&text, "%s%s", i == 0 ? "\nodd(S) | " : ", ",
                          FEATURES[(first + 3 * i) % COUNT_OF(FEATURES)].literal);
        }
        buffer_puts(&text, " {");
        for (size_t rows = 1 + random_below(random, 8); rows > 0; rows--) {
            for (size_t i = 0; i < columns; i++) {
                buffer_printf(&text, "%s%s", i == 0 ? " " : ", ",
                              CELLS[FEATURES[(first + 3 * i) % COUNT_OF(FEATURES)].numeric]
                                   [random_below(random, 5)]);
            }
            buffer_printf(&text, " : %.3f%s", 0.01 + 0.98 * random_unit(random),
                          rows > 1 ? "\n" : " }.");
        }
    }
    struct error error = {0};
    struct blp_program *program = blp_parse_program(text.data, &error);
    assert_string_equal(error.message, "");
    buffer_free(&text);
    return program;
}

static struct situation random_situation(struct random *random)
{
    static const char *const VALUES[] = {"null", "`a`", "`b`", "true", "0", "0.2", "1.5"};
    const char *load = VALUES[random_below(random, COUNT_OF(VALUES))];
    const char *port = VALUES[random_below(random, COUNT_OF(VALUES))];
    size_t id = random_below(random, 4);
    if (random_below(random, 3) == 0) {
        return test_situation("{`id`: `c%zu`, `data`: {`load`: %s, `port`: %s}}", id, load, port);
    }
    size_t ship = random_below(random, 4);
    size_t age = random_below(random, 3);
    return test_situation("{`id`: `c%zu`, `data`: {`load`: %s, `port`: %s, `ship`: {`id`: `s%zu`},"
                          " `crew`: [{`cleared`: %s, `age`: %zu}, {`id`: `m%zu`}]}}",
                          id, load, port, ship, age == 1 ? "true" : "false", age, id);
}

TEST(the_evaluator_gives_what_the_engine_gives)
{
    struct random random = random_seeded(1);
    struct detector *detector = test_detector("");
    struct arena arena = {0};
    assert_true(
        detector_set_text(detector, TEXT_FACTS,
                          "owner(s0, o0). owner(s1, o1). land(o0) = a. land(o1) = b. flag(c1) = a."
                          "port(c2) = b. cleared(m0) = false. age(m1) = 2.",
                          &(struct learner_news){0}, &(struct error){0}));
    size_t moved = 0;
    for (int trial = 0; trial < 300; trial++) {
        struct frozen *model = frozen_new(1, random_program(&random));
        assert_true(model->evaluator.is_whole);
        for (int i = 0; i < 20; i++) {
            struct situation situation = random_situation(&random);
            struct observation observation = detector_observe(
                detector, &situation, (struct arrival){NAN, &(uint64_t){0}}, &arena);
            double p = frozen_score(model, &observation, &detector->world,
                                    (struct blp_limits){100000, 100000}, &arena);
            assert_near(p, engine_score(model, &observation, &detector->world), 1e-12);
            moved += fabs(blp_logit(p) - model->evaluator.base_log_odds) > 0.01;
            arena_reset(&arena);
        }
        teach(detector, random_situation(&random), random_below(&random, 3) == 0);
        frozen_release(model);
    }
    assert_true(moved > 3000); /* most scores owed something to a clause */
    arena_free(&arena);
    detector_free(detector);
}

RUN_TESTS(CASE(the_evaluator_gives_what_the_engine_gives))
