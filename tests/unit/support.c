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

struct learner *test_learner(const char *assignments)
{
    struct learner_settings settings = test_settings(assignments);
    return learner_new(&settings);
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

struct learner_news teach(struct learner *learner, struct situation situation, bool anomaly)
{
    static uint64_t seq;
    situation.label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL;
    return learner_learn(learner, &situation, ++seq);
}

char *program_text(const struct learner *learner)
{
    struct blp_program *program = learner_program(learner);
    struct buffer text = {0};
    blp_print_program(&text, program);
    blp_program_free(program);
    return buffer_take(&text);
}

char *program_fields(const struct learner *learner)
{
    struct structure_record record = learner_structure(learner);
    struct buffer text = {0};
    for (size_t i = 0; i < record.fields.count; i++) {
        buffer_printf(&text, "%s%s", i > 0 ? " " : "", record.fields.items[i]);
    }
    structure_record_free(&record);
    return buffer_take(&text);
}

void assert_fields(const struct learner *learner, const char *expected)
{
    char *fields = program_fields(learner);
    assert_string_equal(fields, expected);
    free(fields);
}

bool has_curve(const struct learner *learner, const char *field)
{
    const struct window *window = &learner->window;
    const struct column *column = window_column(window, field);
    return column != NULL &&
           model_has_curve(&learner->model, (uint32_t)(column - window->columns.items));
}
