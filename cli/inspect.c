/* blpctl status, model and history. */
#include "base/number.h"
#include "cli/export.h"
#include "cli/remote.h"

static void show_status(const cJSON *reply)
{
    if (cJSON_GetArraySize(json_member(reply, "detectors")) > 1) {
        printf("detector   %s, of ", reply_text(reply, "detector"));
        remote_show_list(json_member(reply, "detectors"));
        putchar('\n');
    }
    printf("status     %s\n", reply_text(reply, "status"));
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

static bool build_history(struct json *request, const struct arguments *arguments,
                          struct error *error)
{
    remote_pass_text(request, arguments, "id");
    return remote_pass_whole(request, arguments, "from", error) &&
           remote_pass_whole(request, arguments, "to", error) &&
           remote_pass_whole(request, arguments, "after", error) &&
           remote_pass_whole(request, arguments, "limit", error);
}

static void show_structures(const cJSON *structures)
{
    printf("%9s %10s %10s %5s %4s  %s\n", "structure", "born", "lifetime", "size", "hop", "fields");
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, structures) {
        printf("%9.0f %10.0f %10.0f %5.0f %4.0f  ", reply_number(row, "structure"),
               reply_number(row, "born"), reply_number(row, "lifetime"), reply_number(row, "size"),
               reply_number(row, "hop"));
        remote_show_list(json_member(row, "fields"));
        putchar('\n');
    }
}

static void show_grounds(const cJSON *decision)
{
    struct buffer input = {0};
    json_copy(&(struct json){.out = &input}, NULL, json_member(decision, "situation"));
    printf("\nthreshold  %.4g\ninput      ", reply_number(decision, "threshold"));
    command_print_text(input.data);
    putchar('\n');
    remote_show_explanation(decision);
    fputs(decision->next != NULL ? "\n" : "", stdout);
    buffer_free(&input);
}

static void show_decisions(const cJSON *decisions)
{
    printf("%9s %-24s %6s %9s %-5s %-7s  %s\n", "decision", "at", "model", "p", "alarm", "label",
           "id");
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, decisions) {
        const cJSON *label = json_member(row, "label");
        printf("%9.0f %-24s %6.0f %9.4g %-5s %-7s  ", reply_number(row, "decision"),
               reply_text(row, "at"), reply_number(row, "model"), reply_number(row, "p"),
               cJSON_IsTrue(json_member(row, "alarm"))   ? "yes"
               : cJSON_IsTrue(json_member(row, "audit")) ? "audit"
                                                         : "no",
               label == NULL         ? "-"
               : cJSON_IsTrue(label) ? "anomaly"
                                     : "normal");
        command_print_text(reply_text(row, "id"));
        putchar('\n');
        if (json_member(row, "situation") != NULL) {
            show_grounds(row);
        }
    }
}

static void show_approvals(const cJSON *approvals)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, approvals) {
        printf("%s%s entry %.0f: %s%s by ", row == approvals->child ? "\n" : "",
               reply_text(row, "at"), reply_number(row, "seq"),
               cJSON_IsTrue(json_member(row, "forced")) ? "forced " : "",
               reply_text(row, "action"));
        command_print_text(reply_text(row, "by"));
        if (json_member(row, "model") != NULL) {
            printf(", model %.0f", reply_number(row, "model"));
        }
        fputs(reply_text(row, "note")[0] != '\0' ? ": " : "", stdout);
        command_print_text(reply_text(row, "note"));
        putchar('\n');
    }
}

static void show_history(const cJSON *reply)
{
    bool any_structure = cJSON_GetArraySize(json_member(reply, "structures")) > 0;
    bool any_approval = cJSON_GetArraySize(json_member(reply, "approvals")) > 0;
    if (any_structure) {
        show_structures(json_member(reply, "structures"));
    }
    show_approvals(json_member(reply, "approvals"));
    if (cJSON_GetArraySize(json_member(reply, "decisions")) > 0) {
        fputs(any_structure || any_approval ? "\n" : "", stdout);
        show_decisions(json_member(reply, "decisions"));
    } else if (!any_structure && !any_approval) {
        puts("There is no structure, approval or decision to show.");
    }
    if (cJSON_IsTrue(json_member(reply, "more"))) {
        puts("\nThere is more: narrow the range or raise --limit.");
    }
}

static enum exit_status run_status(const struct arguments *arguments, struct error *error)
{
    return remote_run(&(struct remote_op){"status", NULL, show_status}, arguments, error);
}

static enum exit_status run_model(const struct arguments *arguments, struct error *error)
{
    return remote_run(&(struct remote_op){"model", build_model, show_model}, arguments, error);
}

static enum exit_status run_history(const struct arguments *arguments, struct error *error)
{
    if (arguments_get(arguments, "csv") != NULL) {
        return export_decisions(arguments, error);
    }
    return remote_run(&(struct remote_op){"history", build_history, show_history}, arguments,
                      error);
}

static const struct option_spec MODEL_OPTIONS[] = {
    {"model", "NUMBER", "the same as giving NUMBER", false},
    {0},
};

static const struct option_spec HISTORY_OPTIONS[] = {
    {"from", "N", "start when N examples had been learned (default: show the latest)", false},
    {"to", "N", "end when N examples had been learned", false},
    {"id", "ID", "the decisions about this situation, with their input and reasons", false},
    {"after", "DECISION", "only later decisions", false},
    {"limit", "N", "most rows of each kind (default: 1000)", false},
    {"csv", NULL, "export every decision in the range as CSV", false},
    {0},
};

const struct command STATUS_COMMAND = {
    {"status",
     "",
     0,
     0,
     "Show what has been learned and what the model still lacks.",
     {CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    run_status,
};

const struct command MODEL_COMMAND = {
    {"model",
     "[NUMBER]",
     0,
     1,
     "Print the live program, or a stored model.",
     {MODEL_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    run_model,
};

const struct command HISTORY_COMMAND = {
    {"history",
     "",
     0,
     0,
     "List changes of structure, approvals and logged decisions.",
     {HISTORY_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    run_history,
};
