/* A connection to the daemon. Requests are queued, and go out while replies are awaited, so
 * pipelining cannot deadlock. */
#ifndef CLI_REMOTE_CLIENT_H
#define CLI_REMOTE_CLIENT_H

#include "config/arguments.h"
#include "formats/json/read.h"
#include "formats/json/write.h"

struct client {
    int descriptor;
    const char *detector; /* NULL for the first */
    struct buffer out;    /* those before `sent` have gone */
    size_t sent;
    struct buffer in; /* those before `taken` have been parsed */
    size_t taken;
};

/* --socket and --detector */
extern const struct option_spec CLIENT_OPTIONS[];

/* Close it even on failure. */
bool client_open(struct client *client, const struct arguments *arguments, struct error *error);
void client_close(struct client *client);

/* Opens a request for the caller to add members to. */
struct json client_begin(struct client *client, const char *op);
/* Closes the request, which is then queued. */
void client_end(struct json *request);
/* Sends what the socket will take without waiting. */
void client_flush(struct client *client);

/* Waits for the next event or reply, which may be a refusal. The caller deletes it. */
cJSON *client_receive(struct client *client, struct error *error);
/* The same, but a refusal is a failure. */
cJSON *client_receive_success(struct client *client, struct error *error);

/* NULL if the reply is a success, and otherwise its message. */
const char *reply_refusal(const cJSON *reply);

#endif
