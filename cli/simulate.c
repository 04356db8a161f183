/* blpctl simulate: situations from a world whose rules are known. */
#include <inttypes.h>

#include "cli/command.h"
#include "daemon/json/situation.h"
#include "learner/worlds/toy.h"

static void print_situation(const struct situation *situation)
{
    struct buffer line = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    situation_to_json(&json, situation);
    json_end_object(&json);
    command_print_line(&line);
}

static enum exit_status run_simulate(const struct arguments *arguments, struct error *error)
{
    uint64_t rows = 1000;
    uint64_t seed = 1;
    uint64_t redundant = 12;
    const char *world = arguments->operands.items[0];
    if (!arguments_whole(arguments, "rows", INT64_MAX, &rows, error) ||
        !arguments_whole(arguments, "seed", INT64_MAX, &seed, error) ||
        !arguments_whole(arguments, "redundant", 10000, &redundant, error)) {
        return EXIT_WRONG_CALL;
    }
    if (strcmp(world, "toy") != 0) {
        error_set(error, ERROR_BAD_REQUEST, "unknown world \"%.40s\"; expected toy", world);
        return EXIT_WRONG_CALL;
    }
    struct toy toy;
    toy_init(&toy, redundant, true, seed);
    for (uint64_t row = 1; row <= rows && !ferror(stdout); row++) {
        char id[64];
        snprintf(id, sizeof id, "toy-%" PRIu64 "-%" PRIu64, seed, row);
        struct situation situation = toy_next(&toy);
        situation.id = id;
        print_situation(&situation);
    }
    toy_free(&toy);
    return EXIT_DONE;
}

static const struct option_spec SIMULATE_OPTIONS[] = {
    {"rows", "N", "how many situations (default: 1000)", false},
    {"seed", "S", "the same seed gives the same situations (default: 1)", false},
    {"redundant", "N", "toy: fields that say nothing about the label (default: 12)", false},
    {0},
};

const struct command SIMULATE_COMMAND = {
    {"simulate",
     "toy",
     1,
     1,
     "Write simulated situations as JSON Lines.\n"
     "In toy, the label equals the field x0 four times in five.",
     {SIMULATE_OPTIONS, OUTPUT_OPTIONS}},
    run_simulate,
};
