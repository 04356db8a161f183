/* blpctl subscribe: prints events as they happen. */
#include "cli/client.h"
#include "cli/reply.h"

static void show_event(const cJSON *event)
{
    const char *kind = reply_text(event, "event");
    printf("%-9s ", kind);
    if (strcmp(kind, "structure") == 0) {
        printf("after %.0f examples: ", reply_number(event, "born"));
        show_list(json_member(event, "fields"));
    } else if (strcmp(kind, "verdict") == 0) {
        printf("after %.0f examples: %s", reply_number(event, "examples"),
               reply_text(event, "verdict"));
    } else if (strcmp(kind, "dropped") == 0) {
        printf("%.0f events, which were not read in time", reply_number(event, "count"));
    } else {
        printf("p = %-9.4g model %-5.0f ", reply_number(event, "p"), reply_number(event, "model"));
        command_print_text(reply_text(event, "id"));
    }
    putchar('\n');
}

static enum exit_status run_subscribe(const struct arguments *arguments, struct error *error)
{
    uint64_t left = UINT64_MAX;
    if (!arguments_whole(arguments, "count", INT64_MAX, &left, error)) {
        return EXIT_WRONG_CALL;
    }
    struct client client;
    bool good = client_open(&client, arguments, error);
    struct json request = client_begin(&client, "subscribe");
    if (arguments->operands.count > 0) {
        json_texts(&request, "topics", (char *const *)arguments->operands.items,
                   arguments->operands.count);
    }
    client_end(&request);
    good = good && client_receive_success(&client, error) != NULL;
    for (; good && left > 0 && fflush(stdout) == 0; left--) {
        if ((good = client_receive(&client, error) != NULL)) {
            (wants_json(arguments) ? show_json : show_event)(client.reply);
        }
    }
    client_close(&client);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec SUBSCRIBE_OPTIONS[] = {{"count", "N", "stop after N events", false},
                                                       {0}};

const struct command SUBSCRIBE_COMMAND = {
    .usage = {.name = "subscribe",
              .operands = "[TOPIC]...",
              .most_operands = 4,
              .summary = "Print events as they happen.\n"
                         "The topics are alarms, audits, novel, structures, verdicts and service "
                         "(default: all).",
              .options = {SUBSCRIBE_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_subscribe,
};
