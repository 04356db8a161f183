/* blpctl restore. */
#include "cli/command.h"
#include "storage/backup.h"

static enum exit_status run_restore(const struct arguments *arguments, struct error *error)
{
    const char *database = arguments_get(arguments, "db");
    char *kept = NULL;
    if (!command_require(arguments, (const char *const[]){"db", NULL}, error)) {
        return EXIT_WRONG_CALL;
    }
    bool restored = backup_restore(arguments->operands.items[0], database, &kept, error);
    if (restored && wants_json(arguments)) {
        struct buffer line = {0};
        struct json json = {.out = &line};
        json_begin_object(&json, NULL);
        json_text(&json, "database", database);
        json_text(&json, "kept", kept);
        json_end_object(&json);
        command_print_line(&line);
    } else if (restored) {
        printf("Restored %s.%s%s\n", database, kept != NULL ? " The old database is now " : "",
               kept != NULL ? kept : "");
    }
    free(kept);
    return restored ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec RESTORE_OPTIONS[] = {
    {"db", "PATH", "the database to replace", false}, {0}};

const struct command RESTORE_COMMAND = {
    .usage = {.name = "restore",
              .operands = "BACKUP",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Put a backup in the place of a stopped daemon's database.\n"
                         "The backup is checked first, and the old database is kept beside it.",
              .options = {RESTORE_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_restore,
};
