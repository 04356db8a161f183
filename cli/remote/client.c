#include "cli/remote/client.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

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

cJSON *client_receive(struct client *client, struct error *error)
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
    cJSON *reply = cJSON_Parse(line);
    if (!cJSON_IsBool(json_member(reply, "ok")) && json_member(reply, "event") == NULL) {
        error_set(error, ERROR_IO, "this is not blpd's socket: it replied \"%.40s\"", line);
        cJSON_Delete(reply);
        return NULL;
    }
    return reply;
}

cJSON *client_receive_success(struct client *client, struct error *error)
{
    cJSON *reply = client_receive(client, error);
    if (reply != NULL && reply_refusal(reply) != NULL) {
        error_set(error, ERROR_IO, "%s", reply_refusal(reply));
        cJSON_Delete(reply);
        return NULL;
    }
    return reply;
}

const char *reply_refusal(const cJSON *reply)
{
    return cJSON_IsTrue(json_member(reply, "ok"))
               ? NULL
               : reply_text(json_member(reply, "error"), "message");
}
