/* Scores a container, and then labels it.
 *
 *     cc client.c -lcjson -o client && ./client /run/blpd/blpd.sock */
#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Sends one request, which it deletes. Returns the reply, or NULL after saying what went wrong. */
static cJSON *call(FILE *daemon, cJSON *request)
{
    char *text = cJSON_PrintUnformatted(request);
    char *line = NULL;
    size_t capacity = 0;
    bool answered = text != NULL && dprintf(fileno(daemon), "%s\n", text) > 0 &&
                    getline(&line, &capacity, daemon) > 0;
    cJSON *reply = answered ? cJSON_Parse(line) : NULL;
    if (!cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(reply, "ok"))) {
        fputs(answered ? line : "blpd did not answer\n", stderr);
        cJSON_Delete(reply);
        reply = NULL;
    }
    free(line);
    free(text);
    cJSON_Delete(request);
    return reply;
}

static cJSON *request_about(const char *op, const char *id)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "op", op);
    cJSON_AddStringToObject(request, "id", id);
    return request;
}

static bool score_and_label(FILE *daemon)
{
    cJSON *request = request_about("score", "c17");
    cJSON *data = cJSON_AddObjectToObject(request, "data");
    cJSON_AddStringToObject(data, "origin", "BR");
    cJSON_AddNumberToObject(data, "weight_kg", 1200);
    cJSON *reply = call(daemon, request);
    if (reply == NULL) {
        return false;
    }
    printf("p = %g%s\n", cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(reply, "p")),
           cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(reply, "alarm")) ? ": alarm" : "");
    cJSON_Delete(reply);

    /* Once it has been inspected. Sending this again after a lost connection is safe. */
    request = request_about("label", "c17");
    cJSON_AddFalseToObject(request, "label");
    reply = call(daemon, request);
    bool stored = reply != NULL;
    cJSON_Delete(reply);
    return stored;
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", argc > 1 ? argv[1] : "blpd.sock");
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    FILE *daemon =
        descriptor >= 0 && connect(descriptor, (struct sockaddr *)&address, sizeof address) == 0
            ? fdopen(descriptor, "r")
            : NULL;
    if (daemon == NULL) {
        perror(address.sun_path);
        return 1;
    }
    bool done = score_and_label(daemon);
    fclose(daemon);
    return done ? 0 : 1;
}
