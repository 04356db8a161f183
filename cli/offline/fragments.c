/* blpctl fragments: the probability of a formula, as Kuželka, Wang and Schockaert define it. */
#include <inttypes.h>

#include "cli/command.h"
#include "cli/offline/programs.h"
#include "learner/monitor/fragments.h"

typedef VEC(struct blp_term) constant_list;

static constant_list distinct_constants(const struct blp_facts *facts, struct arena *arena)
{
    struct blp_atoms seen = {0};
    constant_list constants = {0};
    size_t at = 0;
    for (const struct blp_fact *fact; (fact = blp_facts_each(facts, &at)) != NULL;) {
        const struct blp_atom *atom = &fact->atom;
        for (size_t j = 0; j < atom->arity; j++) {
            if (blp_atoms_add(&seen, &(struct blp_atom){.name = atom->args[j]}, arena) ==
                constants.count) {
                VEC_PUSH(&constants, atom->args[j]);
            }
        }
    }
    blp_atoms_free(&seen);
    return constants;
}

static void print_fragments(const struct fragment_probability *result, size_t constants,
                            bool as_json)
{
    struct buffer line = {0};
    struct json json = {.out = &line};
    if (as_json) {
        json_begin_object(&json, NULL);
        json_number(&json, "probability", result->probability);
        json_bool(&json, "exact", result->exact);
        json_number(&json, "error", result->error);
        json_whole(&json, "fragments", result->fragments);
        json_whole(&json, "entities", constants);
        json_end_object(&json);
    } else if (result->exact) {
        buffer_printf(&line, "%.9g, exactly, over all %" PRIu64 " fragments", result->probability,
                      result->fragments);
    } else {
        buffer_printf(&line, "%.4f ± %.4f with 95%% confidence, from %" PRIu64 " sampled fragments",
                      result->probability, result->error, result->fragments);
    }
    command_print_line(&line);
}

static enum exit_status run_fragments(const struct arguments *arguments, struct error *error)
{
    uint64_t k = 0;
    uint64_t seed = 1;
    if (!command_require(arguments, (const char *const[]){"formula", NULL}, error) ||
        !command_count(arguments, "k", &k, error) ||
        !arguments_whole(arguments, "seed", INT64_MAX, &seed, error)) {
        return EXIT_WRONG_CALL;
    }
    struct arena arena = {0};
    struct blp_facts facts = {0};
    struct fragment_probability result;
    const struct blp_formula *formula =
        blp_parse_formula(arguments_get(arguments, "formula"), &arena, error);
    bool good = (formula != NULL || FAIL_AT(error, "--formula")) &&
                load_fact_set(arguments->operands.items[0], &facts, error);
    constant_list constants = distinct_constants(&facts, &arena);
    good = good &&
           (k <= constants.count ||
            FAIL(error, ERROR_BAD_REQUEST, "--k is more than the %zu constants in the facts",
                 constants.count)) &&
           fragments_measure(formula, &facts, constants.items, constants.count, k, seed, &result,
                             error);
    if (good) {
        print_fragments(&result, constants.count, wants_json(arguments));
    }
    free(constants.items);
    blp_facts_free(&facts);
    arena_free(&arena);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec FRAGMENT_OPTIONS[] = {
    {"formula", "F", "such as 'forall X, Y: friends(X, Y) and smokes(X) -> smokes(Y)'", false},
    {"k", "K", "constants in a fragment", false},
    {"seed", "S", "for sampling, where there are too many fragments (default: 1)", false},
    {0},
};

const struct command FRAGMENTS_COMMAND = {
    .usage = {.name = "fragments",
              .operands = "FACTS",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Give the probability of a closed formula on fragments of k constants.",
              .options = {FRAGMENT_OPTIONS, ENCODING_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_fragments,
};
