/* blpctl backup, restore and forget. */
#include <stdio.h>

#include "cli/remote.h"
#include "storage/backup.h"

static bool build_backup(struct json *request, const struct arguments *arguments,
                         struct error *error)
{
    (void)error;
    json_text(request, "name",
              arguments->operands.count > 0 ? arguments->operands.items[0]
                                            : arguments_get(arguments, "name"));
    return true;
}

static void show_backup(const cJSON *reply)
{
    command_print_text(reply_text(reply, "path"));
    putchar('\n');
}

static enum exit_status run_backup(const struct arguments *arguments, struct error *error)
{
    return remote_run(&(struct remote_op){"backup", build_backup, show_backup}, arguments, error);
}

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

static bool build_forget(struct json *request, const struct arguments *arguments,
                         struct error *error)
{
    const char *entity = arguments->operands.count > 0 ? arguments->operands.items[0]
                                                       : arguments_get(arguments, "entity");
    json_text(request, "entity", entity);
    return entity != NULL || FAIL(error, ERROR_BAD_REQUEST, "expected ENTITY");
}

static void show_forget(const cJSON *reply)
{
    double total = 0;
    const cJSON *count = NULL;
    cJSON_ArrayForEach(count, json_member(reply, "erased")) {
        printf("%10.0f %s\n", count->valuedouble, count->string);
        total += count->valuedouble;
    }
    puts(total > 0 ? "The name is erased. Older backups still have it."
                   : "The database did not have that name.");
}

static enum exit_status run_forget(const struct arguments *arguments, struct error *error)
{
    return remote_run(&(struct remote_op){"forget", build_forget, show_forget}, arguments, error);
}

static const struct option_spec BACKUP_OPTIONS[] = {
    {"name", "NAME", "the same as giving NAME", false}, {0}};
static const struct option_spec RESTORE_OPTIONS[] = {
    {"db", "PATH", "the database to replace", false}, {0}};
static const struct option_spec FORGET_OPTIONS[] = {
    {"entity", "ENTITY", "the same as giving ENTITY", false}, {0}};

const struct command BACKUP_COMMAND = {
    {"backup",
     "[NAME]",
     0,
     1,
     "Have the daemon copy its database into its backup folder.\nThe default name has the date and "
     "time.",
     {BACKUP_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    run_backup,
};
const struct command RESTORE_COMMAND = {
    {"restore",
     "BACKUP",
     1,
     1,
     "Put a backup in the place of a stopped daemon's database.\nThe backup is checked first, and "
     "the old database is kept beside it.",
     {RESTORE_OPTIONS, OUTPUT_OPTIONS}},
    run_restore,
};
const struct command FORGET_COMMAND = {
    {"forget",
     "ENTITY",
     0,
     1,
     "Erase an entity from the database and the models, for good.\nENTITY is its id, or a "
     "category's value. All detectors forget it.",
     {FORGET_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    run_forget,
};
