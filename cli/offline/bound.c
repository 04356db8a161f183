/* blpctl bound: the generalisation bounds of Kuželka, Wang and Schockaert. */
#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "cli/command.h"
#include "report/json.h"

/* Leaves `value` alone when the option is absent. */
static bool read_share(const struct arguments *arguments, const char *name, double *value,
                       struct error *error)
{
    const char *text = arguments_get(arguments, name);
    return text == NULL || (number_parse(text, value) && *value > 0 && *value <= 1) ||
           FAIL(error, ERROR_BAD_REQUEST, "--%s must be above 0 and at most 1", name);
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
        !command_count(arguments, "k", &k, error) || !command_count(arguments, "d", &d, error) ||
        !read_share(arguments, "epsilon", &epsilon, error) ||
        !read_share(arguments, "delta", &delta, error) ||
        ((delta == 0 || arguments_get(arguments, "n") != NULL) &&
         !command_count(arguments, "n", &n, error))) {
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

static const struct option_spec BOUND_OPTIONS[] = {
    {"n", "N", "entities in the sample", false},
    {"k", "K", "entities in a fragment", false},
    {"d", "D", "the VC dimension", false},
    {"epsilon", "E", "the error", false},
    {"delta", "P", "also give the n at which that error has at most this chance", false},
    {0},
};

const struct command BOUND_COMMAND = {
    .usage = {.name = "bound",
              .operands = "",
              .summary = "Give the generalisation bounds for relational data.",
              .options = {BOUND_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_bound,
};
