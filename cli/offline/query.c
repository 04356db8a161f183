#include "cli/offline/query.h"

#include "cli/command.h"
#include "cli/offline/programs.h"
#include "cli/reply.h"
#include "formats/answer.h"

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
    cJSON *reply = cJSON_Parse(line.data);
    (as_json ? show_json : show_posterior)(reply);
    cJSON_Delete(reply);
    buffer_free(&line);
}

bool query_file(const struct arguments *arguments, struct blp_limits limits, struct error *error)
{
    const char *path = arguments_get(arguments, "program");
    struct blp_program *program = load_program(path, error);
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
        blp_warn_of_undefined(program, path, &evidence, 1, command_warn);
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
