/* blpctl report. */
#include "cli/show/report.h"
#include "cli/client.h"

static bool conclude(const cJSON *reply, const struct arguments *arguments, struct error *error)
{
    bool as_page = arguments_get(arguments, "html") != NULL;
    const char *path = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL;
    if (!as_page && !wants_json(arguments)) {
        report_show(reply, "");
    } else if (path == NULL && !wants_json(arguments)) {
        report_save_page(reply, "-", &(struct error){0}); /* main checks standard output */
    }
    return (path == NULL || report_save_page(reply, path, error)) &&
           (arguments_get(arguments, "check") == NULL ||
            (strcmp(reply_text(reply, "verdict"), "ready") == 0 &&
             strcmp(reply_text(reply, "service"), "attention") != 0));
}

static bool build(struct json *request, const struct arguments *arguments, struct error *error)
{
    if (arguments->operands.count > 0 && arguments_get(arguments, "html") == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "a file is written only with --html");
    }
    return remote_pass_whole(request, arguments, "at", error) &&
           remote_pass_whole(request, arguments, "approval", error);
}

static const struct option_spec REPORT_OPTIONS[] = {
    {"html", NULL, "write the report as a page, to OUT or to standard output", false},
    {"check", NULL, "exit with 1 unless the verdict is ready and the service needs no attention",
     false},
    {"at", "N", "the last report that was stored by N examples", false},
    {"approval", "ENTRY", "the report that was seen at that approval or rollback", false},
    {0},
};

const struct command REPORT_COMMAND = {
    .usage = {.name = "report",
              .operands = "[OUT]",
              .most_operands = 1,
              .summary = "Say whether the model can run unattended until the next maintenance.",
              .options = {REPORT_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build,
    .conclude = conclude,
};
