/* blpctl status and model. */
#include "base/number.h"
#include "cli/client.h"
#include "cli/reply.h"
#include "cli/show/fleet.h"

static void show_feeds(const cJSON *feeds)
{
    const cJSON *feed = NULL;
    cJSON_ArrayForEach(feed, feeds) {
        printf("feed       %s: %s, %.0f accepted, %.0f duplicates, %.0f refused",
               reply_text(feed, "name"), reply_text(feed, "state"), reply_number(feed, "accepted"),
               reply_number(feed, "duplicates"), reply_number(feed, "refused"));
        if (json_member(feed, "last_error") != NULL) {
            printf(" (last: %s)", reply_text(feed, "last_error"));
        }
        printf("%s%s\n", json_member(feed, "problem") != NULL ? "; " : "",
               reply_text(feed, "problem"));
    }
}

static void show_status(const cJSON *reply)
{
    if (cJSON_GetArraySize(json_member(reply, "detectors")) > 1) {
        printf("detector   %s, of ", reply_text(reply, "detector"));
        show_list(json_member(reply, "detectors"));
        putchar('\n');
    }
    printf("status     %s\n", reply_text(reply, "status"));
    printf("service    %s\n", reply_text(reply, "service"));
    const cJSON *reason = NULL;
    cJSON_ArrayForEach(reason, json_member(reply, "service_reasons")) {
        printf("because    ");
        command_print_text(cJSON_IsString(reason) ? reason->valuestring : "");
        putchar('\n');
    }
    printf("examples   %.0f, of which %.0f anomalies\n", reply_number(reply, "examples"),
           reply_number(reply, "anomalies"));
    printf("verdict    %s\n",
           strcmp(reply_text(reply, "verdict"), "ready") == 0 ? "ready" : "not ready");
    printf("lag        %.0f\n", reply_number(reply, "lag"));
    printf("model      %.0f\n", reply_number(reply, "model"));
    printf("clauses    %.0f\n", reply_number(reply, "clauses"));
    printf("fields     %.0f seen, %.0f cleared by the guard\n", reply_number(reply, "fields_seen"),
           reply_number(reply, "fields_cleared"));
    printf("threshold  %.4g\n", reply_number(reply, "threshold"));
    show_feeds(json_member(reply, "feeds"));
    fleet_show(json_member(reply, "fleet"), "");
    const cJSON *lack = NULL;
    cJSON_ArrayForEach(lack, json_member(reply, "lacks")) {
        printf("lacks      %s\n", cJSON_GetStringValue(lack));
    }
}

static bool build_model(struct json *request, const struct arguments *arguments,
                        struct error *error)
{
    uint64_t number = 0;
    if (arguments->operands.count == 0) {
        return remote_pass_whole(request, arguments, "model", error);
    }
    if (!number_parse_whole(arguments->operands.items[0], &number)) {
        return FAIL(error, ERROR_BAD_REQUEST, "\"%.40s\" is not a model's number",
                    arguments->operands.items[0]);
    }
    json_whole(request, "model", number);
    return true;
}

static void show_model(const cJSON *reply)
{
    fputs(reply_text(reply, "program"), stdout);
}

static const struct option_spec MODEL_OPTIONS[] = {
    {"model", "NUMBER", "the same as giving NUMBER", false},
    {0},
};

const struct command STATUS_COMMAND = {
    .usage = {.name = "status",
              .operands = "",
              .summary = "Show what has been learned and what the model still lacks.",
              .options = {CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .show = show_status,
};

const struct command MODEL_COMMAND = {
    .usage = {.name = "model",
              .operands = "[NUMBER]",
              .most_operands = 1,
              .summary = "Print the live program, or a stored model.",
              .options = {MODEL_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_model,
    .show = show_model,
};
