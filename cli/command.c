#include "cli/command.h"

#include <errno.h>

#include "base/text.h"

const struct command *const COMMANDS[] = {
    &SCORE_COMMAND,      &LEARN_COMMAND,   &LABEL_COMMAND,     &SYNC_COMMAND,     &STATUS_COMMAND,
    &MODEL_COMMAND,      &QUEUE_COMMAND,   &CONSOLE_COMMAND,   &REPORT_COMMAND,   &APPROVE_COMMAND,
    &ROLLBACK_COMMAND,   &HISTORY_COMMAND, &SUBSCRIBE_COMMAND, &ASSERT_COMMAND,   &RETRACT_COMMAND,
    &QUERY_COMMAND,      &BACKUP_COMMAND,  &RESTORE_COMMAND,   &FORGET_COMMAND,   &SEND_COMMAND,
    &REPLAY_COMMAND,     &FIT_COMMAND,     &PREDICT_COMMAND,   &ESTIMATE_COMMAND, &SIMULATE_COMMAND,
    &EXPERIMENT_COMMAND, &BOUND_COMMAND,   &FRAGMENTS_COMMAND,
};
const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);

const struct option_spec OUTPUT_OPTIONS[] = {
    {"json", NULL, "print the result as JSON", false},
    {0},
};

bool command_settings(const struct arguments *arguments, struct config *config, struct error *error)
{
    struct config_source source = arguments_config_source(arguments);
    bool loaded = config_load(config, &source, arguments_get(arguments, "detector"), error);
    free(source.assignments.items);
    return loaded;
}

void command_print_line(struct buffer *text)
{
    puts(buffer_text(text));
    buffer_free(text);
}

void command_print_text(const char *text)
{
    char *copy = mem_text(text);
    text_make_printable(copy);
    fputs(copy, stdout);
    free(copy);
}

void command_warn(const char *message)
{
    char *copy = mem_text(message);
    text_make_printable(copy);
    fprintf(stderr, "blpctl: warning: %s\n", copy);
    free(copy);
}

bool command_require(const struct arguments *arguments, const char *const *names,
                     struct error *error)
{
    while (*names != NULL && arguments_get(arguments, *names) != NULL) {
        names++;
    }
    return *names == NULL || FAIL(error, ERROR_BAD_REQUEST, "--%s is required", *names);
}

bool command_count(const struct arguments *arguments, const char *name, uint64_t *value,
                   struct error *error)
{
    return arguments_whole(arguments, name, UINT64_C(1) << 53, value, error) &&
           (*value > 0 ||
            FAIL(error, ERROR_BAD_REQUEST, "--%s must be given, and at least 1", name));
}

bool command_save(const char *path, const struct buffer *text, struct error *error)
{
    FILE *file = strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;
    bool written = file != NULL && fputs(buffer_text(text), file) >= 0;
    written = (file == NULL || file == stdout || fclose(file) == 0) && written;
    return written || FAIL(error, ERROR_IO, "cannot write %s: %s",
                           file != stdout ? path : "the output", strerror(errno));
}
