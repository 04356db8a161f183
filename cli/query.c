/* blpctl query, assert and retract. */
#include "base/text.h"
#include "blp/text/print.h"
#include "cli/programs.h"
#include "cli/remote.h"
#include "daemon/json/answer.h"
#include "daemon/settings.h"

static void show_posterior(const cJSON *reply)
{
    const cJSON *value = NULL;
    if (json_member(reply, "graphviz") == NULL) {
        cJSON_ArrayForEach(value, json_member(reply, "posterior")) {
            printf("%-9.6g ", value->valuedouble);
            command_print_text(value->string);
            putchar('\n');
        }
    }
    remote_show_explanation(reply);
}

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

/* Names that the program declares need no quotes, so Age=0-3_days and LowerBodyO2=<5 read as meant.
 */
static bool read_evidence(const struct blp_program *program, const char *text, struct arena *arena,
                          struct blp_fact *fact, struct error *error)
{
    const char *close = strrchr(text, ')');
    const char *equals = strchr(close != NULL && strchr(close, '=') != NULL ? close : text, '=');
    size_t length = equals != NULL ? (size_t)(equals - text) : strlen(text);
    while (length > 0 && text[length - 1] == ' ') {
        length--;
    }
    const char *atom = arena_text(arena, text, length);
    *fact = (struct blp_fact){{.name = blp_symbol(atom)}, blp_boolean(true)};
    if (blp_program_find(program, fact->atom.name, 0) == NULL &&
        !blp_parse_atom(atom, arena, &fact->atom, error)) {
        return strchr(atom, '(') == NULL
                   ? FAIL(error, ERROR_BAD_REQUEST, "there is no \"%.80s\"; the nearest is %s",
                          atom, blp_nearest_predicate(program, atom))
                   : false;
    }
    const struct blp_predicate *predicate =
        blp_program_find(program, fact->atom.name, fact->atom.arity);
    struct blp_fact parsed;
    if (equals != NULL) {
        fact->value = blp_symbol(equals + 1 + strspn(equals + 1, " "));
        bool verbatim = predicate != NULL && predicate->domain != NULL &&
                        blp_outcome_of(predicate, fact->value) != SIZE_MAX;
        struct buffer probe = {0};
        buffer_printf(&probe, "a%s", equals);
        fact->value = !verbatim && blp_parse_fact(probe.data, arena, &parsed, &(struct error){0})
                          ? parsed.value
                          : fact->value;
        buffer_free(&probe);
    }
    return true;
}

static bool gather_evidence(const struct blp_program *program, const struct arguments *arguments,
                            struct arena *arena, struct blp_facts *evidence, struct error *error)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct argument *option = &arguments->options.items[i];
        struct blp_fact fact;
        if (strcmp(option->name, "facts") == 0 && !load_fact_set(option->value, evidence, error)) {
            return false;
        }
        if (strcmp(option->name, "evidence") != 0) {
            continue;
        }
        if (!read_evidence(program, option->value, arena, &fact, error) ||
            !blp_check_known(program, &fact.atom, error)) {
            return FAIL_AT(error, "--evidence %.80s", option->value);
        }
        bool known = blp_facts_value(evidence, &fact.atom).kind != BLP_UNKNOWN;
        if (blp_facts_assert(evidence, &fact) && known) {
            return FAIL(error, ERROR_IMPOSSIBLE,
                        "--evidence %.80s: the atom already has another value", option->value);
        }
    }
    return true;
}

static void print_answer(const struct blp_query *query, const struct blp_answer *answer,
                         bool as_json)
{
    struct buffer line = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    posterior_to_json(&json, answer);
    explanation_to_json(&json, query, answer);
    json_end_object(&json);
    if (as_json) {
        command_print_line(&line);
        return;
    }
    cJSON *reply = cJSON_Parse(line.data);
    show_posterior(reply);
    cJSON_Delete(reply);
    buffer_free(&line);
}

static bool query_file(const struct arguments *arguments, struct blp_limits limits,
                       struct error *error)
{
    struct blp_program *program = load_program(arguments_get(arguments, "program"), error);
    struct arena arena = {0};
    struct blp_facts evidence = {0};
    struct blp_answer answer = {0};
    struct blp_fact asked;
    struct blp_query query = {program,
                              {{&evidence}},
                              .limits = limits,
                              .wants_reasons = arguments_get(arguments, "explain") != NULL,
                              .wants_graphviz = arguments_get(arguments, "graphviz") != NULL};
    bool good = program != NULL && gather_evidence(program, arguments, &arena, &evidence, error) &&
                (read_evidence(program, arguments_get(arguments, "atom"), &arena, &asked, error) ||
                 FAIL_AT(error, "--atom"));
    if (good) {
        query.atom = asked.atom;
        good = blp_ask(&query, &answer, error);
    }
    if (good) {
        print_answer(&query, &answer, wants_json(arguments));
    }
    blp_answer_free(&answer);
    blp_facts_free(&evidence);
    arena_free(&arena);
    blp_program_free(program);
    return good;
}

static enum exit_status run_query(const struct arguments *arguments, struct error *error)
{
    struct config config;
    if (!command_require(arguments, (const char *const[]){"atom", NULL}, error) ||
        !command_settings(arguments, &config, error)) {
        return EXIT_WRONG_CALL;
    }
    if (arguments_get(arguments, "program") == NULL) {
        return remote_run(&(struct remote_op){"query", build_query, show_posterior}, arguments,
                          error);
    }
    return query_file(arguments, settings_for_learner(&config).limits, error) ? EXIT_DONE
                                                                              : EXIT_FAILED;
}

static enum exit_status change_facts(const char *op, const struct arguments *arguments,
                                     struct error *error)
{
    if (arguments->operands.count == 0 &&
        !command_require(arguments, (const char *const[]){"facts", NULL}, error)) {
        return EXIT_WRONG_CALL;
    }
    return remote_run(&(struct remote_op){op, build_facts, remote_show_stored}, arguments, error);
}

static enum exit_status run_assert(const struct arguments *arguments, struct error *error)
{
    return change_facts("assert", arguments, error);
}

static enum exit_status run_retract(const struct arguments *arguments, struct error *error)
{
    return change_facts("retract", arguments, error);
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
    {"query",
     "",
     0,
     0,
     "Give the exact posterior of an atom.",
     {QUERY_OPTIONS, EXPLAIN_OPTIONS, CLIENT_OPTIONS, SETTINGS_OPTIONS, OUTPUT_OPTIONS}},
    run_query,
};

const struct command ASSERT_COMMAND = {
    {"assert",
     "[FACT]...",
     0,
     SIZE_MAX,
     "Add lasting facts to the knowledge base.",
     {FACT_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    run_assert,
};

const struct command RETRACT_COMMAND = {
    {"retract",
     "[FACT]...",
     0,
     SIZE_MAX,
     "Remove facts from the knowledge base.",
     {FACT_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    run_retract,
};
