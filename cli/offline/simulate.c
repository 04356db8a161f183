/* blpctl simulate: situations from a world whose rules are known. */
#include <inttypes.h>

#include "base/duration.h"
#include "cli/command.h"
#include "cli/offline/port.h"
#include "cli/offline/toy.h"
#include "formats/situation.h"
#include <stdlib.h>

struct simulation {
    const char *world;
    uint64_t rows, seed, redundant, change_at;
    double delay_s;
};

/* A label that is written later, as a row of its own. */
struct result {
    uint64_t row;
    double due_s;
    bool label;
};

static struct json begin_row(const struct simulation *plan, uint64_t row, struct buffer *line)
{
    char id[64];
    struct json json = {.out = line};
    snprintf(id, sizeof id, "%s-%" PRIu64 "-%" PRIu64, plan->world, plan->seed, row);
    json_begin_object(&json, NULL);
    json_text(&json, "id", id);
    return json;
}

static void simulate_toy(const struct simulation *plan)
{
    struct toy toy;
    toy_init(&toy, plan->redundant, true, plan->seed);
    for (uint64_t row = 1; row <= plan->rows && !ferror(stdout); row++) {
        struct buffer line = {0};
        struct json json = begin_row(plan, row, &line);
        struct situation situation = toy_next(&toy);
        situation_to_json(&json, &situation);
        json_end_object(&json);
        command_print_line(&line);
    }
    toy_free(&toy);
}

static void print_result(const struct simulation *plan, struct result result)
{
    struct buffer line = {0};
    struct json json = begin_row(plan, result.row, &line);
    json_bool(&json, "label", result.label);
    json_end_object(&json);
    command_print_line(&line);
}

static void simulate_port(const struct simulation *plan)
{
    struct port port = {plan->seed, plan->change_at, .random = random_seeded(plan->seed)};
    VEC(struct result) awaited = {0};
    for (uint64_t row = 1; row <= plan->rows && !ferror(stdout); row++) {
        struct buffer line = {0};
        struct json json = begin_row(plan, row, &line);
        bool label = port_write(&port, row, &json);
        while (awaited.count > 0 && awaited.items[0].due_s <= port.time_s) {
            print_result(plan, awaited.items[0]);
            VEC_REMOVE(&awaited, 0);
        }
        if (plan->delay_s > 0) {
            VEC_PUSH(&awaited, (struct result){row, port.time_s + plan->delay_s, label});
        } else {
            json_bool(&json, "label", label);
        }
        json_end_object(&json);
        command_print_line(&line);
    }
    free(awaited.items);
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
    const char *delay = arguments_get(arguments, "delay");
    if (delay != NULL && !duration_parse(delay, &plan.delay_s)) {
        error_set(error, ERROR_BAD_REQUEST,
                  "--delay takes a time such as 90s, 6h or 7d, and not \"%.40s\"", delay);
        return EXIT_WRONG_CALL;
    }
    (strcmp(plan.world, "port") == 0 ? simulate_port : simulate_toy)(&plan);
    return EXIT_DONE;
}

static const struct option_spec SIMULATE_OPTIONS[] = {
    {"rows", "N", "how many situations (default: 1000)", false},
    {"seed", "S", "the same seed gives the same situations (default: 1)", false},
    {"redundant", "N", "toy: fields that say nothing about the label (default: 12)", false},
    {"change-at", "ROW", "port: the first row of the new tactics (default: halfway)", false},
    {"delay", "TIME", "port: write each label so much later, as a row of its own", false},
    {0},
};

const struct command SIMULATE_COMMAND = {
    .usage = {.name = "simulate",
              .operands = "toy|port",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Write simulated situations as JSON Lines.\n"
                         "In toy, the label equals the field x0 four times in five. In port, "
                         "anomalies follow a truck's\n"
                         "third visit in an hour, uncleared crew, crooked senders, and at first "
                         "broken seals but later\n"
                         "calls at a free port, and loads far heavier than any before.",
              .options = {SIMULATE_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_simulate,
};
