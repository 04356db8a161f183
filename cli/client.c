#include "cli/client.h"

#include <errno.h>
#include <poll.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/reply.h"
#include "config/socket.h"

const struct option_spec CLIENT_OPTIONS[] = {
    {"socket", "PATH", "default: $BLPD_SOCKET, ./blpd.sock or /run/blpd/blpd.sock", false},
    {"detector", "NAME", "the anomaly type (default: the first)", false},
    {0},
};

static const char *socket_path(const struct arguments *arguments)
{
    const char *path = arguments_get(arguments, "socket");
    path = path != NULL ? path : getenv("BLPD_SOCKET");
    if (path != NULL) {
        return path;
    }
    return access("blpd.sock", F_OK) == 0 ? "blpd.sock" : "/run/blpd/blpd.sock";
}

bool client_open(struct client *client, const struct arguments *arguments, struct error *error)
{
    *client = (struct client){.descriptor = socket_connect(socket_path(arguments), error),
                              .detector = arguments_get(arguments, "detector")};
    buffer_puts(&client->in, "");
    return client->descriptor >= 0;
}

void client_close(struct client *client)
{
    if (client->descriptor >= 0) {
        close(client->descriptor);
    }
    buffer_free(&client->out);
    buffer_free(&client->in);
    cJSON_Delete(client->reply);
}

struct json client_begin(struct client *client, const char *op)
{
    struct json request = {.out = &client->out};
    json_begin_object(&request, NULL);
    json_text(&request, "op", op);
    if (client->detector != NULL) {
        json_text(&request, "detector", client->detector);
    }
    return request;
}

void client_end(struct json *request)
{
    json_end_object(request);
    buffer_put(request->out, '\n');
}

void client_flush(struct client *client)
{
    if (client->sent == client->out.length) {
        return;
    }
    ssize_t sent = send(client->descriptor, client->out.data + client->sent,
                        client->out.length - client->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
        client->sent += (size_t)sent;
    } else if (errno != EAGAIN && errno != EINTR) {
        client->sent = client->out.length; /* reading will report it, after any last replies */
    }
    if (client->sent > client->out.length / 2) {
        buffer_consume(&client->out, client->sent);
        client->sent = 0;
    }
}

static bool receive_more(struct client *client, struct error *error)
{
    client_flush(client);
    struct pollfd wait = {client->descriptor,
                          client->sent < client->out.length ? POLLIN | POLLOUT : POLLIN, 0};
    char chunk[65536];
    ssize_t length =
        poll(&wait, 1, -1) < 0 ? -1 : recv(client->descriptor, chunk, sizeof chunk, MSG_DONTWAIT);
    if (length > 0) {
        buffer_consume(&client->in, client->taken);
        client->taken = 0;
        buffer_append(&client->in, chunk, (size_t)length);
        return true;
    }
    return (length < 0 && (errno == EAGAIN || errno == EINTR)) ||
           FAIL(error, ERROR_IO, "the daemon closed the connection");
}

const cJSON *client_receive(struct client *client, struct error *error)
{
    char *end = NULL;
    while ((end = strchr(client->in.data + client->taken, '\n')) == NULL) {
        if (!receive_more(client, error)) {
            return NULL;
        }
    }
    const char *line = client->in.data + client->taken;
    *end = '\0';
    client->taken += (size_t)(end - line) + 1;
    cJSON_Delete(client->reply);
    const cJSON *reply = client->reply = cJSON_Parse(line);
    if (!cJSON_IsBool(json_member(reply, "ok")) && json_member(reply, "event") == NULL) {
        error_set(error, ERROR_IO, "this is not blpd's socket: it replied \"%.40s\"", line);
        return NULL;
    }
    return reply;
}

const cJSON *client_receive_success(struct client *client, struct error *error)
{
    const cJSON *reply = client_receive(client, error);
    const char *refusal = reply != NULL ? reply_refusal(reply) : NULL;
    return refusal == NULL || FAIL(error, ERROR_IO, "%s", refusal) ? reply : NULL;
}

const char *reply_refusal(const cJSON *reply)
{
    return cJSON_IsTrue(json_member(reply, "ok"))
               ? NULL
               : reply_text(json_member(reply, "error"), "message");
}

enum exit_status remote_run(const struct command *command, const struct arguments *arguments,
                            struct error *error)
{
    /* The request comes first, so that a wrong call is reported whether or not a daemon runs. */
    struct client draft = {.descriptor = -1, .detector = arguments_get(arguments, "detector")};
    struct json request = client_begin(&draft, command->usage.name);
    if (command->build != NULL && !command->build(&request, arguments, error)) {
        client_close(&draft);
        return error->code == ERROR_BAD_REQUEST ? EXIT_WRONG_CALL : EXIT_FAILED;
    }
    client_end(&request);

    struct client client;
    bool good = client_open(&client, arguments, error);
    client.out = draft.out;
    const cJSON *reply = good ? client_receive(&client, error) : NULL;
    good = reply != NULL && reply_refusal(reply) == NULL;
    if (reply != NULL && wants_json(arguments)) {
        show_json(reply);
    } else if (good && command->show != NULL) {
        command->show(reply);
    }
    if (reply != NULL && !good) {
        fprintf(stderr, "blpctl %s: %s\n", command->usage.name, reply_refusal(reply));
    }
    good = good && (command->conclude == NULL || command->conclude(reply, arguments, error));
    client_close(&client);
    return good ? EXIT_DONE : EXIT_FAILED;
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

void remote_pass_person(struct json *request, const struct arguments *arguments)
{
    const char *by = arguments_get(arguments, "by");
    const struct passwd *user = by == NULL ? getpwuid(getuid()) : NULL;
    json_text(request, "by", user != NULL ? user->pw_name : by);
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
