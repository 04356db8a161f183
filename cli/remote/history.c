/* blpctl history. */
#include <csv.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/reply.h"

static bool build_range(struct json *request, const struct arguments *arguments,
                        struct error *error)
{
    remote_pass_text(request, arguments, "id");
    return remote_pass_whole(request, arguments, "from", error) &&
           remote_pass_whole(request, arguments, "to", error);
}

static bool build_history(struct json *request, const struct arguments *arguments,
                          struct error *error)
{
    return build_range(request, arguments, error) &&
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
        show_list(json_member(row, "fields"));
        putchar('\n');
    }
}

static void show_remark(const cJSON *labelled)
{
    for (const char *const *key = (const char *const[]){"by", "note", NULL}; *key != NULL; key++) {
        if (json_member(labelled, *key) != NULL) {
            printf("%-10s ", *key);
            command_print_text(reply_text(labelled, *key));
            putchar('\n');
        }
    }
}

static const char *label_in(const cJSON *row)
{
    const cJSON *label = json_member(row, "label");
    return label == NULL ? "-" : cJSON_IsTrue(label) ? "anomaly" : "normal";
}

static void show_grounds(const cJSON *decision)
{
    struct buffer input = {0};
    json_copy(&(struct json){.out = &input}, NULL, json_member(decision, "situation"));
    printf("\nthreshold  %.4g\ninput      ", reply_number(decision, "threshold"));
    command_print_text(input.data);
    putchar('\n');
    show_remark(decision);
    show_explanation(decision);
    fputs(decision->next != NULL ? "\n" : "", stdout);
    buffer_free(&input);
}

static void show_decisions(const cJSON *decisions)
{
    printf("%9s %-24s %6s %9s %-5s %-7s  %s\n", "decision", "at", "model", "p", "alarm", "label",
           "id");
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, decisions) {
        printf("%9.0f %-24s %6.0f %9.4g %-5s %-7s  ", reply_number(row, "decision"),
               reply_text(row, "at"), reply_number(row, "model"), reply_number(row, "p"),
               cJSON_IsTrue(json_member(row, "alarm"))   ? "yes"
               : cJSON_IsTrue(json_member(row, "audit")) ? "audit"
               : cJSON_IsTrue(json_member(row, "novel")) ? "novel"
                                                         : "no",
               label_in(row));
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
    } else if (json_member(reply, "labelled") != NULL) {
        printf("label      %s\n", label_in(json_member(reply, "labelled")));
        show_remark(json_member(reply, "labelled"));
    } else if (!any_structure && !any_approval) {
        puts("There is no structure, approval or decision to show.");
    }
    if (cJSON_IsTrue(json_member(reply, "more"))) {
        puts("\nThere is more: narrow the range or raise --limit.");
    }
}

enum { PAGE_ROWS = 5000 };

static const char *const COLUMNS[] = {
    "decision", "at", "id", "model", "p", "threshold", "alarm", "audit", "selection_probability",
    "label",    NULL};

/* A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe comes
 * first. */
static void write_text(const char *text)
{
    struct buffer cell = {0};
    char first = text[strspn(text, " ")];
    buffer_printf(&cell, "%s%s", first != '\0' && strchr("=+-@'", first) != NULL ? "'" : "", text);
    text_make_printable(cell.data);
    csv_fwrite(stdout, cell.data, cell.length);
    buffer_free(&cell);
}

static void write_row(const cJSON *decision)
{
    struct buffer plain = {0};
    for (const char *const *column = COLUMNS; *column != NULL; column++) {
        const cJSON *value = json_member(decision, *column);
        buffer_truncate(&plain, 0);
        if (cJSON_IsString(value)) {
            write_text(value->valuestring);
        } else if (value != NULL) {
            json_copy(&(struct json){.out = &plain}, NULL, value);
        }
        printf("%s%s", buffer_text(&plain), column[1] != NULL ? "," : "\r\n");
    }
    buffer_free(&plain);
}

/* A page at a time. */
static enum exit_status export_decisions(const struct arguments *arguments, struct error *error)
{
    uint64_t after = 0;
    if (!arguments_whole(arguments, "after", INT64_MAX, &after, error)) {
        return EXIT_WRONG_CALL;
    }
    struct client client;
    bool good = client_open(&client, arguments, error);
    for (bool first = true, more = true; good && more; first = false) {
        struct json request = client_begin(&client, "history");
        json_whole(&request, "after", after);
        json_whole(&request, "limit", PAGE_ROWS);
        good = build_range(&request, arguments, error);
        client_end(&request);
        const cJSON *page = good ? client_receive_success(&client, error) : NULL;
        good = page != NULL;
        for (const char *const *column = COLUMNS; good && first && *column != NULL; column++) {
            printf("%s%s", *column, column[1] != NULL ? "," : "\r\n");
        }
        const cJSON *decision = NULL;
        cJSON_ArrayForEach(decision, json_member(page, "decisions")) {
            write_row(decision);
            after = (uint64_t)reply_number(decision, "decision");
        }
        more = cJSON_IsTrue(json_member(page, "more"));
    }
    client_close(&client);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static enum exit_status run_history(const struct arguments *arguments, struct error *error)
{
    return arguments_get(arguments, "csv") != NULL ? export_decisions(arguments, error)
                                                   : remote_run(&HISTORY_COMMAND, arguments, error);
}

static const struct option_spec HISTORY_OPTIONS[] = {
    {"from", "N", "start when N examples had been learned (default: show the latest)", false},
    {"to", "N", "end when N examples had been learned", false},
    {"id", "ID", "the decisions about this situation, with their input and reasons", false},
    {"after", "DECISION", "only later decisions", false},
    {"limit", "N", "most rows of each kind (default: 1000)", false},
    {"csv", NULL, "export every decision in the range as CSV", false},
    {0},
};

const struct command HISTORY_COMMAND = {
    .usage = {.name = "history",
              .operands = "",
              .summary = "List changes of structure, approvals and logged decisions.",
              .options = {HISTORY_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_history,
    .build = build_history,
    .show = show_history,
};
