/* blpctl bound and fragments: the results of Kuželka, Wang and Schockaert. */
#include <inttypes.h>

#include "base/number.h"
#include "cli/command.h"
#include "cli/programs.h"
#include "daemon/report/json.h"
#include "learner/monitor/fragments.h"

/* Leaves `value` alone when the option is absent. */
static bool read_share(const struct arguments *arguments, const char *name, double *value,
                       struct error *error)
{
    const char *text = arguments_get(arguments, name);
    return text == NULL || (number_parse(text, value) && *value > 0 && *value <= 1) ||
           FAIL(error, ERROR_BAD_REQUEST, "--%s must be above 0 and at most 1", name);
}

static bool read_count(const struct arguments *arguments, const char *name, uint64_t *value,
                       struct error *error)
{
    return arguments_whole(arguments, name, UINT64_C(1) << 53, value, error) &&
           (*value > 0 ||
            FAIL(error, ERROR_BAD_REQUEST, "--%s must be given, and at least 1", name));
}

static void show_bound(const struct vc_bound *bound, double delta, double needed)
{
    printf("With %" PRIu64 " entities, the expected worst error is at most %.6g%s.\n", bound->n,
           bound->expected_error, bound->expected_error >= 1 ? ", which is vacuous" : "");
    if (bound->vacuous) {
        printf("The bound on the chance of an error of %g or more is vacuous.\n", bound->epsilon);
    } else {
        printf("The chance of an error of %g or more is at most %.6g (%.6g by the simpler form).\n",
               bound->epsilon, bound->tail, bound->tail_simple);
    }
    if (delta > 0) {
        printf("A chance of at most %g takes %.0f entities.\n", delta, needed);
    }
    puts("This assumes that entities are sampled uniformly without replacement.");
}

static enum exit_status run_bound(const struct arguments *arguments, struct error *error)
{
    uint64_t n = 0;
    uint64_t k = 0;
    uint64_t d = 0;
    double epsilon = 0;
    double delta = 0;
    if (!command_require(arguments, (const char *const[]){"epsilon", NULL}, error) ||
        !read_count(arguments, "k", &k, error) || !read_count(arguments, "d", &d, error) ||
        !read_share(arguments, "epsilon", &epsilon, error) ||
        !read_share(arguments, "delta", &delta, error) ||
        ((delta == 0 || arguments_get(arguments, "n") != NULL) &&
         !read_count(arguments, "n", &n, error))) {
        return EXIT_WRONG_CALL;
    }
    double needed = delta > 0 ? vc_entities_needed(k, (double)d, epsilon, delta) : NAN;
    struct vc_bound bound =
        vc_bound(n > 0 ? n : (uint64_t)fmin(needed, 0x1p62), k, (double)d, epsilon);
    if (!wants_json(arguments)) {
        show_bound(&bound, delta, needed);
        return EXIT_DONE;
    }
    struct buffer line = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    json_number(&json, "n", delta > 0 ? needed : (double)n);
    bound_to_json(&json, &bound);
    json_end_object(&json);
    command_print_line(&line);
    return EXIT_DONE;
}

typedef VEC(struct blp_term) constant_list;

static constant_list distinct_constants(const struct blp_facts *facts, struct arena *arena)
{
    struct blp_atoms seen = {0};
    constant_list constants = {0};
    for (size_t i = 0; i < facts->stored.count; i++) {
        const struct blp_atom *atom = &facts->stored.items[i].fact.atom;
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
        !read_count(arguments, "k", &k, error) ||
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

static const struct option_spec BOUND_OPTIONS[] = {
    {"n", "N", "entities in the sample", false},
    {"k", "K", "entities in a fragment", false},
    {"d", "D", "the VC dimension", false},
    {"epsilon", "E", "the error", false},
    {"delta", "P", "also give the n at which that error has at most this chance", false},
    {0},
};

static const struct option_spec FRAGMENT_OPTIONS[] = {
    {"formula", "F", "such as 'forall X, Y: friends(X, Y) and smokes(X) -> smokes(Y)'", false},
    {"k", "K", "constants in a fragment", false},
    {"seed", "S", "for sampling, where there are too many fragments (default: 1)", false},
    {0},
};

const struct command BOUND_COMMAND = {
    {"bound",
     "",
     0,
     0,
     "Give the generalisation bounds for relational data.",
     {BOUND_OPTIONS, OUTPUT_OPTIONS}},
    run_bound,
};

const struct command FRAGMENTS_COMMAND = {
    {"fragments",
     "FACTS",
     1,
     1,
     "Give the probability of a closed formula on fragments of k constants.",
     {FRAGMENT_OPTIONS, OUTPUT_OPTIONS}},
    run_fragments,
};
