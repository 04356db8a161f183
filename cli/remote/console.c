/* blpctl console. */
#include "cli/client.h"

static bool build(struct json *request, const struct arguments *arguments, struct error *error)
{
    remote_pass_person(request, arguments);
    return remote_pass_whole(request, arguments, "seconds", error);
}

/* The link stands alone on standard output, for a script to open. */
static void show(const cJSON *reply)
{
    puts(reply_text(reply, "url"));
    fflush(stdout);
    fprintf(stderr,
            "Open it within %.0f seconds. It works once, and signs you in with your roles.\n",
            reply_number(reply, "seconds"));
}

static const struct option_spec OPTIONS[] = {
    {"by", "NAME", "the name that your actions are recorded under (default: your account)", false},
    {"seconds", "N", "how long the link may wait (default: 300)", false},
    {0},
};

const struct command CONSOLE_COMMAND = {
    .usage = {.name = "console",
              .operands = "",
              .summary = "Print a link that signs you in to the daemon's pages.",
              .options = {OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build,
    .show = show,
};
