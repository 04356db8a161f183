/* blpctl predict: asks a program about each example of a relational database. */
#include "cli/command.h"
#include "cli/offline/programs.h"
#include "config/learner.h"

static bool print_predictions(struct blp_query query, const blp_fact_list *examples, bool as_json,
                              struct error *error)
{
    struct buffer out = {0};
    struct json json = {.out = &out};
    buffer_puts(&out, as_json ? "{\"p\":[" : "");
    bool good = true;
    for (size_t i = 0; good && i < examples->count; i++) {
        struct blp_answer answer = {0};
        query.atom = examples->items[i].atom;
        good = (blp_check_known(query.program, &query.atom, error) &&
                blp_ask(&query, &answer, error)) ||
               FAIL_AT(error, "example %zu", i + 1);
        json_number(&json, NULL, good ? answer.posterior.items[answer.highest] : NAN);
        buffer_puts(&out, as_json ? "" : "\n");
        json.needs_comma = as_json;
        blp_answer_free(&answer);
    }
    buffer_puts(&out, as_json ? "]}\n" : "");
    fputs(good ? out.data : "", stdout);
    buffer_free(&out);
    return good;
}

static enum exit_status run_predict(const struct arguments *arguments, struct error *error)
{
    struct config config;
    if (!command_require(arguments, (const char *const[]){"facts", "examples", NULL}, error) ||
        !command_settings(arguments, &config, error)) {
        return EXIT_WRONG_CALL;
    }
    struct arena arena = {0};
    struct blp_facts facts = {0};
    blp_fact_list examples = {0};
    struct blp_program *program = load_program(arguments->operands.items[0], error);
    struct blp_query query = {program,
                              {{NULL, NULL, &facts}},
                              .limits = settings_for_learner(&config).limits,
                              .hide_atom = true};
    bool good = program != NULL &&
                load_fact_set(arguments_get(arguments, "facts"), &facts, error) &&
                load_facts(arguments_get(arguments, "examples"), &arena, &examples, error);
    if (good) {
        blp_warn_of_undefined(program, arguments->operands.items[0], &facts, 1, command_warn);
        good = print_predictions(query, &examples, wants_json(arguments), error);
    }
    blp_program_free(program);
    free(examples.items);
    blp_facts_free(&facts);
    arena_free(&arena);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec PREDICT_OPTIONS[] = {
    {"facts", "FILE", "the database", false},
    {"examples", "FILE", "the atoms to ask about", false},
    {0},
};

const struct command PREDICT_COMMAND = {
    .usage = {.name = "predict",
              .operands = "MODEL",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Print one probability for each example.",
              .options = {PREDICT_OPTIONS, SETTINGS_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_predict,
};
