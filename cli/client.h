/* A connection to the daemon. Requests are queued, and go out while replies are awaited, so
 * pipelining cannot deadlock. */
#ifndef CLI_CLIENT_H
#define CLI_CLIENT_H

#include "cli/command.h"

struct client {
    int descriptor;
    const char *detector; /* NULL for the first */
    struct buffer out;    /* those before `sent` have gone */
    size_t sent;
    struct buffer in; /* those before `taken` have been parsed */
    size_t taken;
    cJSON *reply; /* the latest */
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

/* Waits for the next event or reply, which may be a refusal. Valid until the next call. */
const cJSON *client_receive(struct client *client, struct error *error);
/* The same, but a refusal is a failure. */
const cJSON *client_receive_success(struct client *client, struct error *error);

/* NULL if the reply is a success, and otherwise its message. */
const char *reply_refusal(const cJSON *reply);

/* Sends the command's one request and prints the reply, with --json as it came. A refusal is
 * printed here, and leaves `error` empty. */
enum exit_status remote_run(const struct command *command, const struct arguments *arguments,
                            struct error *error);

/* Copies an option to the member of the same name, if it was given. */
bool remote_pass_whole(struct json *request, const struct arguments *arguments, const char *name,
                       struct error *error);
void remote_pass_text(struct json *request, const struct arguments *arguments, const char *name);
/* `by`, which is the user's name unless --by gives another. */
void remote_pass_person(struct json *request, const struct arguments *arguments);

/* --explain and --graphviz */
extern const struct option_spec EXPLAIN_OPTIONS[];
void remote_pass_explain(struct json *request, const struct arguments *arguments);

#endif
