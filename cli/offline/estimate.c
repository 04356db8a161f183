/* blpctl estimate: maximum-likelihood tables from partly observed cases. */
#include <inttypes.h>

#include "blp/infer/estimate.h"
#include "cli/command.h"
#include "cli/offline/programs.h"
#include "cli/source.h"
#include "config/learner.h"
#include "situation/view.h"

struct cases {
    VEC(struct blp_facts) facts;
    VEC(size_t) lines;
};

/* A field observes the atom without arguments that has its name, or else is about the situation. */
static bool observe(const struct blp_program *program, const struct situation *situation,
                    struct blp_facts *facts, struct error *error)
{
    struct view view;
    struct blp_fact label = {.value = blp_boolean(situation->label == LABEL_ANOMALY)};
    bool labelled = situation->label != LABEL_NONE && program->target.kind == BLP_SYMBOL;
    bool good = view_build(&view, situation, error) &&
                (!labelled || view_target(&view, situation, program->target, program->target_arity,
                                          &label.atom, error));
    blp_facts_include(facts, &view.data);
    blp_facts_include(facts, &view.facts);
    if (good && labelled) {
        blp_facts_assert(facts, &label);
    }
    for (size_t i = 0; i < situation->data.count; i++) {
        const struct datum *field = &situation->data.items[i];
        struct blp_fact plain = {{.name = blp_symbol(field->key)}, field->value};
        if (field->kind == DATUM_VALUE && blp_program_find(program, plain.atom.name, 0) != NULL) {
            blp_facts_assert(facts, &plain);
        }
    }
    view_free(&view);
    return good;
}

static bool read_cases(struct source *source, const struct blp_program *program,
                       struct cases *cases, struct error *error)
{
    struct situation situation;
    enum input_result result = INPUT_END;
    while ((result = source_next(source, &situation, error)) == INPUT_ITEM) {
        VEC_PUSH(&cases->facts, (struct blp_facts){0});
        VEC_PUSH(&cases->lines, source->line);
        if (!observe(program, &situation, &cases->facts.items[cases->facts.count - 1], error)) {
            source_blame(source, error);
            return false;
        }
    }
    return result == INPUT_END &&
           (cases->facts.count > 0 || FAIL(error, ERROR_BAD_REQUEST, "there are no cases"));
}

static void print_estimate(const struct blp_estimate *estimate, size_t cases, bool as_json)
{
    struct buffer line = {0};
    struct json json = {.out = &line};
    if (as_json) {
        json_begin_object(&json, NULL);
        json_whole(&json, "cases", cases);
        json_whole(&json, "iterations", estimate->iterations);
        json_number(&json, "log_likelihood", estimate->log_likelihood);
        json_bool(&json, "converged", estimate->converged);
        json_end_object(&json);
    } else {
        buffer_printf(&line, "%zu cases, log-likelihood %.3f, %s after %" PRIu64 " iterations",
                      cases, estimate->log_likelihood,
                      estimate->converged ? "converged" : "not converged", estimate->iterations);
    }
    command_print_line(&line);
}

static enum exit_status run_estimate(const struct arguments *arguments, struct error *error)
{
    struct config config;
    uint64_t iterations = 500;
    if (!command_require(arguments, (const char *const[]){"program", "out", NULL}, error) ||
        !arguments_whole(arguments, "iterations", UINT32_MAX, &iterations, error) ||
        !columns_check_options(arguments, error) || !command_settings(arguments, &config, error)) {
        return EXIT_WRONG_CALL;
    }
    struct blp_program *program = load_program(arguments_get(arguments, "program"), error);
    if (program == NULL) {
        return EXIT_FAILED;
    }
    struct source source;
    struct cases cases = {0};
    struct blp_estimate estimate;
    size_t culprit = 0;
    bool good = source_open(&source, arguments->operands.items[0], arguments,
                            config.limits.line_bytes, false, error) &&
                read_cases(&source, program, &cases, error);
    if (good) {
        blp_warn_of_undefined(program, arguments_get(arguments, "program"), cases.facts.items,
                              cases.facts.count, command_warn);
    }
    good = good &&
           (blp_estimate_tables(program, cases.facts.items, cases.facts.count,
                                settings_for_learner(&config).limits, iterations, &estimate,
                                &culprit, error) ||
            FAIL_AT(error, "%s:%zu", source.input.name, cases.lines.items[culprit])) &&
           save_program(program, arguments_get(arguments, "out"), error);
    if (good) {
        print_estimate(&estimate, cases.facts.count, wants_json(arguments));
    }
    for (size_t i = 0; i < cases.facts.count; i++) {
        blp_facts_free(&cases.facts.items[i]);
    }
    free(cases.facts.items);
    free(cases.lines.items);
    source_close(&source);
    blp_program_free(program);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec ESTIMATE_OPTIONS[] = {
    {"program", "FILE", "a BLP or a BIF network; its tables are the first guess", false},
    {"out", "FILE", "write the program with its new tables here", false},
    {"iterations", "N", "most steps of EM (default: 500)", false},
    {0},
};

const struct command ESTIMATE_COMMAND = {
    .usage = {.name = "estimate",
              .operands = "FILE",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Fit a program's tables to partly observed cases.\n"
                         "FILE has one situation for each case, as for replay.",
              .options = {ESTIMATE_OPTIONS, COLUMN_OPTIONS, SETTINGS_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_estimate,
};
