#include "tests/unit/support.h"

#include "blp/print.h"
#include "config/learner.h"
#include "config/setup.h"
#include "formats/situation.h"
#include "learner/state.h"

void check_near(double actual, double expected, double within, const char *file, int line)
{
    if (!(fabs(actual - expected) <= within)) {
        print_error("%.17g is not within %g of %.17g\n", actual, within, expected);
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part) == NULL) {
        print_error("\"%s\" is not in \"%s\"\n", part, text);
        _fail(file, line);
    }
}

struct learner_settings test_settings(const char *assignments)
{
    char *words = mem_text(assignments);
    struct config_source source = {0};
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word != NULL;
         word = strtok_r(NULL, " ", &rest)) {
        VEC_PUSH(&source.assignments, word);
    }
    struct config config;
    struct error error;
    assert_true(config_load(&config, &source, NULL, &error));
    free(source.assignments.items);
    free(words);
    return settings_for_learner(&config);
}

struct detector *test_detector(const char *assignments)
{
    struct learner_settings settings = test_settings(assignments);
    return detector_new(&settings);
}

struct situation test_situation(const char *format, ...)
{
    static struct arena arena;
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Backticks keep the tests' JSON free of backslashes. */
    for (char *quote = text; (quote = strchr(quote, '`')) != NULL;) {
        *quote = '"';
    }
    arena_reset(&arena);
    struct error error = {0};
    struct situation situation = {0};
    const cJSON *json = json_parse(text, strlen(text), &arena, &error);
    if (json == NULL || !situation_from_json(json, &arena, &situation, &error)) {
        fail_msg("%s: %s", text, error.message);
    }
    return situation;
}

struct learner_news teach(struct detector *detector, struct situation situation, bool anomaly)
{
    static uint64_t seq;
    situation.label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL;
    return detector_teach(detector, &situation, ++seq);
}

char *program_text(const struct detector *detector)
{
    struct blp_program *program = learner_program(detector->learner);
    struct buffer text = {0};
    blp_print_program(&text, program);
    blp_program_free(program);
    return buffer_take(&text);
}

char *program_fields(const struct detector *detector)
{
    struct structure_record record = learner_structure(detector->learner);
    struct buffer text = {0};
    for (size_t i = 0; i < record.fields.count; i++) {
        buffer_printf(&text, "%s%s", i > 0 ? " " : "", record.fields.items[i]);
    }
    fields_free(&record.fields);
    return buffer_take(&text);
}

void assert_fields(const struct detector *detector, const char *expected)
{
    char *fields = program_fields(detector);
    assert_string_equal(fields, expected);
    free(fields);
}

double test_score(struct detector *detector, const struct situation *situation, struct error *error)
{
    struct arena arena = {0};
    struct observation observation =
        detector_observe(detector, situation, (struct arrival){NAN, &(uint64_t){0}}, &arena);
    double p = detector_score(detector, &observation, error);
    arena_free(&arena);
    return p;
}

struct learner_news test_correct(struct detector *detector, const struct situation *situation,
                                 uint64_t seq, enum label was)
{
    struct arena arena = {0};
    struct example example = {
        detector_observe(detector, situation, (struct arrival){NAN, &(uint64_t){0}}, &arena),
        .seq = seq};
    struct learner_news news = detector_correct(detector, &example, was);
    arena_free(&arena);
    return news;
}

double engine_score(const struct frozen *model, const struct observation *observation,
                    const struct world *world)
{
    struct blp_query query = {.limits = {1000000, 1000000}, .wants_reasons = true};
    struct blp_answer answer;
    struct reader reader;
    struct error error;
    assert_true(reader_open(&reader, observation, world, model->program, &error));
    assert_true(frozen_ask(model, &reader, query, &answer, &error));
    double p = answer.posterior.items[answer.highest];
    double log_odds = 0;
    for (size_t i = 0; i < answer.reasons.count; i++) {
        log_odds += answer.reasons.items[i].share;
    }
    assert_near(blp_sigmoid(log_odds), p, 1e-12);
    blp_answer_free(&answer);
    reader_close(&reader);
    return p;
}

size_t program_rows(const struct detector *detector)
{
    size_t rows = 0;
    for (size_t i = 0; i < detector->learner->model.clauses.count; i++) {
        rows += detector->learner->model.clauses.items[i].table.rows;
    }
    return rows;
}

double test_gaussian(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}
