#include "cli/remote/remote.h"

static enum exit_status show_reply(const struct remote_op *op, const cJSON *reply, bool as_json)
{
    const char *refusal = reply_refusal(reply);
    if (as_json) {
        show_json(reply);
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
    if (status == EXIT_DONE && op->conclude != NULL && !op->conclude(reply, arguments, error)) {
        status = EXIT_FAILED;
    }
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
