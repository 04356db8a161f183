/* blpctl queue. */
#include "cli/client.h"

static bool build(struct json *request, const struct arguments *arguments, struct error *error)
{
    remote_pass_text(request, arguments, "why");
    return remote_pass_whole(request, arguments, "limit", error) &&
           remote_pass_whole(request, arguments, "after", error);
}

static void show(const cJSON *reply)
{
    const cJSON *item = NULL;
    const cJSON *last = NULL;
    cJSON_ArrayForEach(item, json_member(reply, "items")) {
        if (last == NULL) {
            printf("%-5s %7s  %-24s  %s\n", "why", "chance", "time", "id");
        }
        printf("%-5s %6.1f%%  %-24s  ", reply_text(item, "why"), 100 * reply_number(item, "p"),
               reply_text(item, "time"));
        command_print_text(reply_text(item, "id"));
        printf("\n      ");
        command_print_text(reply_text(item, "summary"));
        putchar('\n');
        last = item;
    }
    if (cJSON_IsTrue(json_member(reply, "more"))) {
        printf("There is more: add --after %.0f.\n", reply_number(last, "decision"));
    } else if (last == NULL) {
        puts("Nothing is waiting for inspection.");
    }
}

static const struct option_spec OPTIONS[] = {
    {"why", "KIND", "only items of this kind: alarm, audit or novel", false},
    {"limit", "N", "most items (default: 100)", false},
    {"after", "DECISION", "go on after this item", false},
    {0},
};

const struct command QUEUE_COMMAND = {
    .usage = {.name = "queue",
              .operands = "",
              .summary = "List the flagged items that have no label, most urgent first.",
              .options = {OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build,
    .show = show,
};
