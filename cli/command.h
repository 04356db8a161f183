/* The commands of blpctl, and what they all share.
 *
 * remote/ has the commands that talk to a daemon, and offline/ those that need none. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "config/arguments.h"
#include "formats/json/read.h"
#include "formats/json/write.h"

struct command {
    struct usage usage;
    /* On any other status than EXIT_DONE, `error` says why, unless its message is left empty. */
    enum exit_status (*run)(const struct arguments *arguments, struct error *error);
    /* Without `run`, the command sends the daemon the op of its name. `build`, if there is one,
     * adds the request's members, and `show` prints a successful reply for people. */
    bool (*build)(struct json *request, const struct arguments *arguments, struct error *error);
    void (*show)(const cJSON *reply);
    /* If there is one, it runs after that and may yet fail the command. */
    bool (*conclude)(const cJSON *reply, const struct arguments *arguments, struct error *error);
};

/* --json */
extern const struct option_spec OUTPUT_OPTIONS[];

static inline bool wants_json(const struct arguments *arguments)
{
    return arguments_get(arguments, "json") != NULL;
}

/* Loads the settings that --config, --set and --detector give. */
bool command_settings(const struct arguments *arguments, struct config *config,
                      struct error *error);
/* Fails unless every option in the list, which ends in NULL, was given. */
bool command_require(const struct arguments *arguments, const char *const *names,
                     struct error *error);
/* Reads a whole number that must be above 0, unless `value` already holds a default. */
bool command_count(const struct arguments *arguments, const char *name, uint64_t *value,
                   struct error *error);
/* Writes the text and a newline to standard output, and frees it. */
void command_print_line(struct buffer *text);
/* Writes to a file, or to standard output if `path` is "-". */
bool command_save(const char *path, const struct buffer *text, struct error *error);
/* Writes users' text to standard output, with nothing that a terminal would obey. */
void command_print_text(const char *text);
/* Likewise, to standard error. */
void command_warn(const char *message);

extern const struct command SCORE_COMMAND, LEARN_COMMAND, LABEL_COMMAND, SYNC_COMMAND,
    STATUS_COMMAND, MODEL_COMMAND, HISTORY_COMMAND, SEND_COMMAND, REPLAY_COMMAND, SIMULATE_COMMAND,
    QUERY_COMMAND, ASSERT_COMMAND, RETRACT_COMMAND, ESTIMATE_COMMAND, FIT_COMMAND, PREDICT_COMMAND,
    REPORT_COMMAND, BOUND_COMMAND, FRAGMENTS_COMMAND, EXPERIMENT_COMMAND, APPROVE_COMMAND,
    ROLLBACK_COMMAND, SUBSCRIBE_COMMAND, BACKUP_COMMAND, RESTORE_COMMAND, FORGET_COMMAND,
    QUEUE_COMMAND, CONSOLE_COMMAND;

/* In the order of --help. */
extern const struct command *const COMMANDS[];
extern const size_t COMMAND_COUNT;

#endif
