/* blpctl approve and rollback. */
#include "cli/client.h"
#include "cli/reply.h"

static bool build(struct json *request, const struct arguments *arguments, struct error *error)
{
    remote_pass_person(request, arguments);
    remote_pass_text(request, arguments, "note");
    if (arguments_get(arguments, "force") != NULL) {
        json_bool(request, "force", true);
    }
    return remote_pass_whole(request, arguments, "model", error);
}

static void show(const cJSON *reply)
{
    if (json_member(reply, "model") != NULL) {
        printf("Model %.0f is approved.\n", reply_number(reply, "model"));
    } else {
        puts("No model is approved now, so scores come from the live program.");
    }
}

static const struct option_spec RECORD_OPTIONS[] = {
    {"by", "NAME", "who decides (default: your account)", false},
    {"note", "TEXT", "why", false},
    {0},
};

static const struct option_spec APPROVE_OPTIONS[] = {
    {"model", "NUMBER", "default: the report's candidate", false},
    {"force", NULL, "approve it although the report does not call it ready", false},
    {0},
};

const struct command APPROVE_COMMAND = {
    .usage = {.name = "approve",
              .operands = "",
              .summary = "Put the model that the report judged into service, frozen.",
              .options = {RECORD_OPTIONS, APPROVE_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build,
    .show = show,
};

const struct command ROLLBACK_COMMAND = {
    .usage = {.name = "rollback",
              .operands = "",
              .summary = "Go back to the approval before this one.",
              .options = {RECORD_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build,
    .show = show,
};
