/* The shape of a command that sends one request and prints the reply. */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include "cli/client.h"
#include "cli/command.h"

struct remote_op {
    const char *op;
    /* Adds the request's members. NULL if it has none. */
    bool (*build)(struct json *request, const struct arguments *arguments, struct error *error);
    /* Prints a successful reply for people. */
    void (*show)(const cJSON *reply);
};

enum exit_status remote_run(const struct remote_op *op, const struct arguments *arguments,
                            struct error *error);

typedef bool remote_judge(const cJSON *reply, const struct arguments *arguments,
                          struct error *error);
/* The same, but it also fails if `judge`, unless NULL, does not like the reply. */
enum exit_status remote_run_judged(const struct remote_op *op, remote_judge *judge,
                                   const struct arguments *arguments, struct error *error);

/* Copies an option to the member of the same name, if it was given. */
bool remote_pass_whole(struct json *request, const struct arguments *arguments, const char *name,
                       struct error *error);
void remote_pass_text(struct json *request, const struct arguments *arguments, const char *name);

void remote_show_json(const cJSON *reply);
/* Prints an array of strings, separated by commas. */
void remote_show_list(const cJSON *list);

/* --explain and --graphviz */
extern const struct option_spec EXPLAIN_OPTIONS[];
void remote_pass_explain(struct json *request, const struct arguments *arguments);
void remote_show_explanation(const cJSON *reply);
/* For a reply that has a `seq`. */
void remote_show_stored(const cJSON *reply);

#endif
