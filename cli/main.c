/* blpctl: picks the command, parses its options and reports its failure. */
#include <errno.h>

#include "base/text.h"
#include "cli/client.h"
#include "config/input.h"
#include "config/streams.h"
#include "formats/json/reply.h"

static void print_overview(FILE *out)
{
    fputs("Usage: blpctl COMMAND [OPTION]...\n"
          "Talks to blpd, or runs its learner on a file.\n\n",
          out);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        const struct usage *usage = &COMMANDS[i]->usage;
        fprintf(out, "  %-11s %.*s\n", usage->name, (int)strcspn(usage->summary, "\n"),
                usage->summary);
    }
    fputs("\n'blpctl COMMAND --help' lists a command's options.\n"
          "Exit status: 0 done, 1 failed, 2 wrong call.\n",
          out);
}

static const struct command *find_command(const char *name)
{
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(COMMANDS[i]->usage.name, name) == 0) {
            return COMMANDS[i];
        }
        nearest_offer(&nearest, COMMANDS[i]->usage.name);
    }
    struct error error;
    error_set(&error, ERROR_BAD_REQUEST, "unknown command \"%.80s\"; the nearest is %s", name,
              nearest.best);
    fprintf(stderr, "blpctl: %s\n", error.message);
    return NULL;
}

/* Moves the command's name to the front, so that --socket, --detector and --json may come before
 * it. */
static void bring_name_forward(char **words)
{
    size_t at = 0;
    while (words[at] != NULL && strncmp(words[at], "--", 2) == 0) {
        at += (strcmp(words[at], "--socket") == 0 || strcmp(words[at], "--detector") == 0) &&
                      words[at + 1] != NULL
                  ? 2
                  : 1;
    }
    char *name = words[at];
    if (name != NULL) {
        memmove(words + 1, words, at * sizeof *words);
        words[0] = name;
    }
}

static enum exit_status run(const struct command *command, char **words)
{
    struct arguments arguments;
    struct error error = {0};
    enum exit_status status = EXIT_DONE;
    if (!arguments_parse(&arguments, &command->usage, words, &error) ||
        !input_use_encodings(&arguments, &error)) {
        status = EXIT_WRONG_CALL;
    } else if (arguments_get(&arguments, "help") != NULL) {
        usage_print(&command->usage, "blpctl ", stdout);
    } else {
        status = command->run != NULL ? command->run(&arguments, &error)
                                      : remote_run(command, &arguments, &error);
    }
    if (status != EXIT_DONE && error.message[0] != '\0') {
        fprintf(stderr, "blpctl %s: %s\n", command->usage.name, error.message);
        if (wants_json(&arguments)) {
            struct buffer line = {0};
            reply_error(&line, NULL, &error);
            fputs(line.data, stdout);
            buffer_free(&line);
        }
    }
    arguments_free(&arguments);
    return status;
}

static enum exit_status dispatch(char **words)
{
    bring_name_forward(words);
    if (words[0] == NULL) {
        print_overview(stderr);
        return EXIT_WRONG_CALL;
    }
    if (text_find((const char *const[]){"--help", "-h", "help", NULL}, words[0]) >= 0) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("blpctl " BLPD_VERSION);
        return EXIT_DONE;
    }
    const struct command *command = find_command(words[0]);
    return command != NULL ? run(command, words + 1) : EXIT_WRONG_CALL;
}

int main(int argc, char **argv)
{
    streams_reserve();
    enum exit_status status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "blpctl: cannot write the output: %s\n", strerror(errno));
        return EXIT_FAILED;
    }
    return (int)status;
}
