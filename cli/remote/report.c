/* blpctl report. */
#include "cli/show/report.h"
#include "cli/remote/remote.h"

static void show(const cJSON *reply)
{
    report_show(reply, "");
}

static void show_page(const cJSON *reply)
{
    report_save_page(reply, "-", &(struct error){0}); /* main checks standard output at the end */
}

static bool conclude(const cJSON *reply, const struct arguments *arguments, struct error *error)
{
    return (arguments->operands.count == 0 ||
            report_save_page(reply, arguments->operands.items[0], error)) &&
           (arguments_get(arguments, "check") == NULL ||
            strcmp(reply_text(reply, "verdict"), "ready") == 0);
}

static bool build(struct json *request, const struct arguments *arguments, struct error *error)
{
    if (arguments->operands.count > 0 && arguments_get(arguments, "html") == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "a file is written only with --html");
    }
    return remote_pass_whole(request, arguments, "at", error) &&
           remote_pass_whole(request, arguments, "approval", error);
}

static void show_nothing(const cJSON *reply)
{
    (void)reply;
}

static enum exit_status run_report(const struct arguments *arguments, struct error *error)
{
    struct remote_op op = {"report", build,
                           arguments_get(arguments, "html") == NULL ? show
                           : arguments->operands.count == 0         ? show_page
                                                                    : show_nothing,
                           conclude};
    return remote_run(&op, arguments, error);
}

static const struct option_spec REPORT_OPTIONS[] = {
    {"html", NULL, "write the report as a page, to OUT or to standard output", false},
    {"check", NULL, "exit with 1 unless the verdict is ready", false},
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
    .run = run_report,
};
