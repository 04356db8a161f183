/* The forget op, as far as the loop takes it. work/forgetting.h has the rest. */
#include "base/text.h"
#include "base/unicode.h"
#include "daemon/ops/observing.h"
#include "daemon/ops/request.h"
#include "formats/situation.h"
#include "situation/names.h"

/* Whatever a configured file says would come back at the next reload. */
static bool check_files(const struct server *server, const char *name, struct error *error)
{
    static const char *const settings[TEXT_KINDS] = {[TEXT_START] = "the file of learner.start",
                                                     [TEXT_FACTS] = "the file of knowledge.facts",
                                                     [TEXT_MODES] = "the file of learner.modes",
                                                     [TEXT_DOMAIN] = "the knowledge settings"};
    struct erasure erasure = erasure_of(name, 0);
    for (size_t i = 0; i < server->detectors.count; i++) {
        const struct served_detector *detector = &server->detectors.items[i];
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
    if (!id_from_term(entity->valuestring != NULL ? blp_symbol(entity->valuestring)
                                                  : blp_number(entity->valuedouble),
                      request->arena, &name, error)) {
        return FAIL_AT(error, "entity");
    }
    name = unicode_compose(name, request->arena);
    if (text_find((const char *const[]){"true", "false", "this", "id", DEFAULT_TARGET, NULL},
                  name) >= 0 ||
        text_find(HISTORY_PREDICATES, name) >= 0) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"%s\" has a meaning of its own, and cannot be an entity", name);
    }
    if (!check_files(request->server, name, error)) {
        return false;
    }
    observing_forget(request->server, name);
    const struct config *config = &request->server->config;
    request_defer(request, JOB_FORGET)->forget =
        (struct forget_request){.name = mem_text(name),
                                .database = mem_text(config->database),
                                .backup_folder = config_backup_folder(config)};
    return true;
}
