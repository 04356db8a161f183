/* blpctl query, assert and retract. */
#include "blp/print.h"
#include "cli/client.h"
#include "cli/offline/programs.h"
#include "cli/offline/query.h"
#include "cli/reply.h"
#include "config/learner.h"

static bool add_file_of_facts(struct json *request, const char *path, struct error *error)
{
    struct arena arena = {0};
    blp_fact_list facts = {0};
    struct buffer text = {0};
    bool good = load_facts(path, &arena, &facts, error);
    for (size_t i = 0; good && i < facts.count; i++) {
        buffer_truncate(&text, 0);
        blp_print_fact(&text, &facts.items[i]);
        json_text(request, NULL, text.data);
    }
    buffer_free(&text);
    free(facts.items);
    arena_free(&arena);
    return good;
}

/* The operands, --evidence and the files of --facts. */
static bool build_facts(struct json *request, const struct arguments *arguments,
                        struct error *error)
{
    bool good = true;
    json_begin_array(request, "facts");
    for (size_t i = 0; i < arguments->operands.count; i++) {
        json_text(request, NULL, arguments->operands.items[i]);
    }
    for (size_t i = 0; good && i < arguments->options.count; i++) {
        const struct argument *option = &arguments->options.items[i];
        if (strcmp(option->name, "evidence") == 0) {
            json_text(request, NULL, option->value);
        }
        good =
            strcmp(option->name, "facts") != 0 || add_file_of_facts(request, option->value, error);
    }
    json_end_array(request);
    return good;
}

static bool build_query(struct json *request, const struct arguments *arguments,
                        struct error *error)
{
    remote_pass_text(request, arguments, "atom");
    remote_pass_explain(request, arguments);
    return build_facts(request, arguments, error);
}

static bool build_change(struct json *request, const struct arguments *arguments,
                         struct error *error)
{
    return (arguments->operands.count > 0 ||
            command_require(arguments, (const char *const[]){"facts", NULL}, error)) &&
           build_facts(request, arguments, error);
}

static enum exit_status run_query(const struct arguments *arguments, struct error *error)
{
    struct config config;
    if (!command_require(arguments, (const char *const[]){"atom", NULL}, error) ||
        !command_settings(arguments, &config, error)) {
        return EXIT_WRONG_CALL;
    }
    if (arguments_get(arguments, "program") == NULL) {
        return remote_run(&QUERY_COMMAND, arguments, error);
    }
    return query_file(arguments, settings_for_learner(&config).limits, error) ? EXIT_DONE
                                                                              : EXIT_FAILED;
}

static const struct option_spec FACT_OPTIONS[] = {
    {"facts", "FILE", "a file of facts; may be repeated", true},
    {0},
};

static const struct option_spec QUERY_OPTIONS[] = {
    {"program", "FILE", "a BLP or a BIF network (default: ask the daemon)", false},
    {"atom", "ATOM", "the ground atom to ask about", false},
    {"evidence", "ATOM=VALUE", "an observation; may be repeated", true},
    {"facts", "FILE", "a file of facts and observations; may be repeated", true},
    {0},
};

const struct command QUERY_COMMAND = {
    .usage = {.name = "query",
              .operands = "",
              .summary = "Give the exact posterior of an atom.",
              .options = {QUERY_OPTIONS, EXPLAIN_OPTIONS, CLIENT_OPTIONS, SETTINGS_OPTIONS,
                          OUTPUT_OPTIONS}},
    .run = run_query,
    .build = build_query,
    .show = show_posterior,
};

const struct command ASSERT_COMMAND = {
    .usage = {.name = "assert",
              .operands = "[FACT]...",
              .most_operands = SIZE_MAX,
              .summary = "Add lasting facts to the knowledge base.",
              .options = {FACT_OPTIONS, ENCODING_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_change,
    .show = show_stored,
};

const struct command RETRACT_COMMAND = {
    .usage = {.name = "retract",
              .operands = "[FACT]...",
              .most_operands = SIZE_MAX,
              .summary = "Remove facts from the knowledge base.",
              .options = {FACT_OPTIONS, ENCODING_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_change,
    .show = show_stored,
};
