/* The backup and forget ops. */
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <time.h>

#include "base/text.h"
#include "daemon/json/situation.h"
#include "daemon/ops/request.h"

enum { LONGEST_BACKUP_NAME = 128 };

/* Makes the folder if need be, and appends its full path. */
static bool find_backup_folder(const struct config *config, struct buffer *path,
                               struct error *error)
{
    char *database = mem_text(config->database);
    struct buffer folder = {0};
    buffer_puts(&folder, config->storage.backup_folder);
    if (folder.length == 0) {
        buffer_printf(&folder, "%s/backups", dirname(database));
    }
    char *full =
        mkdir(folder.data, 0750) == 0 || errno == EEXIST ? realpath(folder.data, NULL) : NULL;
    bool found = full != NULL || FAIL(error, ERROR_IO, "cannot use the backup folder %s: %s",
                                      folder.data, strerror(errno));
    buffer_puts(path, found ? full : "");
    free(full);
    free(database);
    buffer_free(&folder);
    return found;
}

bool op_backup(struct request *request, struct error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:+";
    char dated[40];
    strftime(dated, sizeof dated, "blpd-%Y%m%dT%H%M%SZ.db",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    const char *name = dated;
    if (!json_read_text(request->json, "name", &name, error)) {
        return false;
    }
    if (name[0] == '\0' || name[0] == '.' || name[strspn(name, allowed)] != '\0' ||
        strlen(name) > LONGEST_BACKUP_NAME) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"name\" must be a file's name, not a path: up to %d letters, digits and . _ "
                    "- : +, and no dot first",
                    LONGEST_BACKUP_NAME);
    }
    if (request->server->pipeline.backups > 0) {
        return FAIL(error, ERROR_CONFLICT, "a backup is already running");
    }
    struct buffer path = {0};
    bool found = find_backup_folder(&request->server->config, &path, error);
    if (found) {
        buffer_printf(&path, "/%s", name);
        request->server->pipeline.backups++;
        request_defer(request, JOB_BACKUP)->path = buffer_take(&path);
    }
    buffer_free(&path);
    return found;
}

/* Whatever a configured file says would come back at the next reload. */
static bool check_files(const struct server *server, const char *name, struct error *error)
{
    static const char *const settings[TEXT_KINDS] = {[TEXT_START] = "the file of learner.start",
                                                     [TEXT_FACTS] = "the file of knowledge.facts",
                                                     [TEXT_MODES] = "the file of learner.modes",
                                                     [TEXT_DOMAIN] = "the knowledge settings"};
    struct erasure erasure = erasure_of(name, 0);
    for (size_t i = 0; i < server->detectors.count; i++) {
        const struct detector *detector = &server->detectors.items[i];
        for (size_t which = 0; which < TEXT_KINDS; which++) {
            if (erasure_is_in_source(&erasure, detector->texts.of[which])) {
                return FAIL(error, ERROR_CONFLICT,
                            "the name is in %s of the detector %s; take it out there, reload, and "
                            "ask again",
                            settings[which], detector->config.name);
            }
        }
    }
    return true;
}

bool op_forget(struct request *request, struct error *error)
{
    const cJSON *entity = json_member(request->json, "entity");
    const char *name = NULL;
    if (!cJSON_IsString(entity) && !cJSON_IsNumber(entity)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "forget needs an \"entity\": its id, as a string or a whole number");
    }
    if (!id_from_term(cJSON_IsString(entity) ? blp_symbol(entity->valuestring)
                                             : blp_number(entity->valuedouble),
                      request->arena, &name, error)) {
        return FAIL_AT(error, "entity");
    }
    if (text_find((const char *const[]){"true", "false", "this", "id", "anomalous", NULL}, name) >=
            0 ||
        text_find(PAST_PREDICATES, name) >= 0) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"%s\" has a meaning of its own, and cannot be an entity", name);
    }
    if (!check_files(request->server, name, error)) {
        return false;
    }
    request_defer(request, JOB_FORGET)->forget.name = mem_text(name);
    return true;
}
