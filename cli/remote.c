#include "cli/remote.h"

void remote_show_json(const cJSON *reply)
{
    struct buffer line = {0};
    json_copy(&(struct json){.out = &line}, NULL, reply);
    command_print_line(&line);
}

static enum exit_status show_reply(const struct remote_op *op, const cJSON *reply, bool as_json)
{
    const char *refusal = reply_refusal(reply);
    if (as_json) {
        remote_show_json(reply);
    } else if (refusal == NULL) {
        op->show(reply);
    }
    if (refusal != NULL) {
        fprintf(stderr, "blpctl %s: %s\n", op->op, refusal);
    }
    return refusal == NULL ? EXIT_DONE : EXIT_FAILED;
}

enum exit_status remote_run(const struct remote_op *op, const struct arguments *arguments,
                            struct error *error)
{
    return remote_run_judged(op, NULL, arguments, error);
}

enum exit_status remote_run_judged(const struct remote_op *op, remote_judge *judge,
                                   const struct arguments *arguments, struct error *error)
{
    /* The request comes first, so that a wrong call is reported whether or not a daemon runs. */
    struct client draft = {.descriptor = -1, .detector = arguments_get(arguments, "detector")};
    struct json request = client_begin(&draft, op->op);
    if (op->build != NULL && !op->build(&request, arguments, error)) {
        client_close(&draft);
        return error->code == ERROR_BAD_REQUEST ? EXIT_WRONG_CALL : EXIT_FAILED;
    }
    client_end(&request);

    struct client client;
    bool connected = client_open(&client, arguments, error);
    client.out = draft.out;
    cJSON *reply = connected ? client_receive(&client, error) : NULL;
    enum exit_status status =
        reply != NULL ? show_reply(op, reply, wants_json(arguments)) : EXIT_FAILED;
    status = status == EXIT_DONE && judge != NULL && !judge(reply, arguments, error) ? EXIT_FAILED
                                                                                     : status;
    cJSON_Delete(reply);
    client_close(&client);
    return status;
}

bool remote_pass_whole(struct json *request, const struct arguments *arguments, const char *name,
                       struct error *error)
{
    uint64_t value = 0;
    if (!arguments_whole(arguments, name, (UINT64_C(1) << 53) - 1, &value, error)) {
        return false;
    }
    if (arguments_get(arguments, name) != NULL) {
        json_whole(request, name, value);
    }
    return true;
}

void remote_pass_text(struct json *request, const struct arguments *arguments, const char *name)
{
    if (arguments_get(arguments, name) != NULL) {
        json_text(request, name, arguments_get(arguments, name));
    }
}

void remote_show_list(const cJSON *list)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        fputs(item == list->child ? "" : ", ", stdout);
        command_print_text(cJSON_IsString(item) ? item->valuestring : "");
    }
}

const struct option_spec EXPLAIN_OPTIONS[] = {
    {"explain", NULL, "list the ground clauses that applied", false},
    {"graphviz", NULL, "print the support network for Graphviz", false},
    {0},
};

void remote_pass_explain(struct json *request, const struct arguments *arguments)
{
    if (arguments_get(arguments, "graphviz") != NULL) {
        json_text(request, "explain", "graphviz");
    } else if (arguments_get(arguments, "explain") != NULL) {
        json_bool(request, "explain", true);
    }
}

void remote_show_explanation(const cJSON *reply)
{
    const cJSON *reasons =
        json_member(reply, "graphviz") == NULL ? json_member(reply, "reasons") : NULL;
    fputs(reasons != NULL ? "\n log-odds         p  clause\n" : reply_text(reply, "graphviz"),
          stdout);
    const cJSON *reason = NULL;
    cJSON_ArrayForEach(reason, reasons) {
        if (json_member(reason, "log_odds") != NULL) {
            printf("%+9.3f", reply_number(reason, "log_odds"));
        } else {
            printf("%9s", "");
        }
        printf(" %9.4g  ", reply_number(reason, "p"));
        command_print_text(reply_text(reason, "clause"));
        putchar('\n');
    }
}

void remote_show_stored(const cJSON *reply)
{
    bool repeat = cJSON_IsTrue(json_member(reply, "duplicate"));
    printf("%s as entry %.0f\n", repeat ? "already stored" : "stored", reply_number(reply, "seq"));
}
