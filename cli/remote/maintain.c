/* blpctl backup and forget. */
#include "cli/client.h"
#include "cli/reply.h"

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
    puts(total > 0 ? "The name is erased." : "The database did not have that name.");
    if (json_member(reply, "pending") != NULL) {
        puts("The gates and the cluster follow. Until they have, blpctl status shows an erasure "
             "under way.");
    }
    const cJSON *backup = NULL;
    cJSON_ArrayForEach(backup, json_member(reply, "backups")) {
        fputs("It may still be in ", stdout);
        command_print_text(cJSON_IsString(backup) ? backup->valuestring : "");
        putchar('\n');
    }
}

static const struct option_spec BACKUP_OPTIONS[] = {
    {"name", "NAME", "the same as giving NAME", false}, {0}};

static const struct option_spec FORGET_OPTIONS[] = {
    {"entity", "ENTITY", "the same as giving ENTITY", false}, {0}};

const struct command BACKUP_COMMAND = {
    .usage = {.name = "backup",
              .operands = "[NAME]",
              .most_operands = 1,
              .summary = "Have the daemon copy its database into its backup folder.\n"
                         "The default name has the date and time.",
              .options = {BACKUP_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_backup,
    .show = show_backup,
};

const struct command FORGET_COMMAND = {
    .usage = {.name = "forget",
              .operands = "ENTITY",
              .most_operands = 1,
              .summary = "Erase an entity from the database and the models, for good.\n"
                         "ENTITY is its id, or a category's value. All detectors forget it.",
              .options = {FORGET_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_forget,
    .show = show_forget,
};
