/* blpctl simulate: situations from a world whose rules are known. */
#include <inttypes.h>

#include "cli/command.h"
#include "cli/offline/port.h"
#include "cli/offline/toy.h"
#include "formats/situation.h"

struct simulation {
    const char *world;
    uint64_t rows, seed, redundant, change_at;
};

static void simulate(const struct simulation *plan)
{
    struct toy toy;
    struct port port = {plan->seed, plan->change_at, random_seeded(plan->seed)};
    toy_init(&toy, plan->redundant, true, plan->seed);
    for (uint64_t row = 1; row <= plan->rows && !ferror(stdout); row++) {
        char id[64];
        struct buffer line = {0};
        struct json json = {.out = &line};
        snprintf(id, sizeof id, "%s-%" PRIu64 "-%" PRIu64, plan->world, plan->seed, row);
        json_begin_object(&json, NULL);
        json_text(&json, "id", id);
        if (strcmp(plan->world, "port") == 0) {
            port_write(&port, row, &json);
        } else {
            struct situation situation = toy_next(&toy);
            situation_to_json(&json, &situation);
        }
        json_end_object(&json);
        command_print_line(&line);
    }
    toy_free(&toy);
}

static enum exit_status run_simulate(const struct arguments *arguments, struct error *error)
{
    struct simulation plan = {arguments->operands.items[0], .rows = 1000, .seed = 1,
                              .redundant = 12};
    if (!arguments_whole(arguments, "rows", INT64_MAX, &plan.rows, error) ||
        !arguments_whole(arguments, "seed", INT64_MAX, &plan.seed, error) ||
        !arguments_whole(arguments, "redundant", 10000, &plan.redundant, error)) {
        return EXIT_WRONG_CALL;
    }
    plan.change_at = plan.rows / 2 + 1;
    if (!arguments_whole(arguments, "change-at", INT64_MAX, &plan.change_at, error)) {
        return EXIT_WRONG_CALL;
    }
    if (strcmp(plan.world, "toy") != 0 && strcmp(plan.world, "port") != 0) {
        error_set(error, ERROR_BAD_REQUEST, "unknown world \"%.40s\"; expected toy or port",
                  plan.world);
        return EXIT_WRONG_CALL;
    }
    simulate(&plan);
    return EXIT_DONE;
}

static const struct option_spec SIMULATE_OPTIONS[] = {
    {"rows", "N", "how many situations (default: 1000)", false},
    {"seed", "S", "the same seed gives the same situations (default: 1)", false},
    {"redundant", "N", "toy: fields that say nothing about the label (default: 12)", false},
    {"change-at", "ROW", "port: the first row of the new tactics (default: halfway)", false},
    {0},
};

const struct command SIMULATE_COMMAND = {
    .usage =
        {.name = "simulate",
         .operands = "toy|port",
         .least_operands = 1,
         .most_operands = 1,
         .summary =
             "Write simulated situations as JSON Lines.\n"
             "In toy, the label equals the field x0 four times in five. In port, anomalies follow "
             "uncleared\n"
             "crew, crooked senders, and at first broken seals but later calls at a free port.",
         .options = {SIMULATE_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_simulate,
};
