/* The shape of a command that sends one request and prints the reply. */
#ifndef CLI_REMOTE_REMOTE_H
#define CLI_REMOTE_REMOTE_H

#include "cli/command.h"
#include "cli/remote/client.h"
#include "cli/show/reply.h"

struct remote_op {
    const char *op;
    /* Adds the request's members. NULL if it has none. */
    bool (*build)(struct json *request, const struct arguments *arguments, struct error *error);
    /* Prints a successful reply for people. */
    void (*show)(const cJSON *reply);
    /* Runs after a successful reply is printed, and may yet fail the command. NULL if not needed.
     */
    bool (*conclude)(const cJSON *reply, const struct arguments *arguments, struct error *error);
};

/* With --json, prints the reply as it came. A refusal is printed here, and leaves `error` empty. */
enum exit_status remote_run(const struct remote_op *op, const struct arguments *arguments,
                            struct error *error);

/* Copies an option to the member of the same name, if it was given. */
bool remote_pass_whole(struct json *request, const struct arguments *arguments, const char *name,
                       struct error *error);
void remote_pass_text(struct json *request, const struct arguments *arguments, const char *name);

/* --explain and --graphviz */
extern const struct option_spec EXPLAIN_OPTIONS[];
void remote_pass_explain(struct json *request, const struct arguments *arguments);

#endif
