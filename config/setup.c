#include "config/setup.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "config/draft.h"

/* The first detector if `name` is NULL. */
static struct config *find_detector(const struct setup *setup, const char *name,
                                    struct error *error)
{
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < setup->detectors.count; i++) {
        if (name == NULL || strcmp(setup->detectors.items[i].name, name) == 0) {
            return &setup->detectors.items[i];
        }
        nearest_offer(&nearest, setup->detectors.items[i].name);
    }
    error_set(error, ERROR_BAD_REQUEST,
              "unknown detector \"%.80s\"; the nearest in the setting detectors is \"%s\"", name,
              nearest.best);
    return NULL;
}

static bool assign(struct draft *draft, const char *assignment, struct error *error)
{
    char *key = mem_text(assignment);
    char *value = strchr(key, '=');
    if (value != NULL) {
        *value++ = '\0';
    }
    bool good = value != NULL ? draft_set(draft, key, value, error)
                              : FAIL(error, ERROR_BAD_SETTING, "expected KEY=VALUE");
    free(key);
    return good || FAIL_AT(error, "--set %.80s", assignment);
}

static bool list_detectors(struct setup *setup, struct error *error)
{
    char name[CONFIG_TEXT_BYTES];
    const char *list = setup->common.detectors;
    list = config_list_next(&(const char *){list}, name) ? list : "default";
    while (config_list_next(&list, name)) {
        if (!draft_check_name(name, error)) {
            return false;
        }
        if (setup->detectors.count > 0 && find_detector(setup, name, &(struct error){0}) != NULL) {
            return FAIL(error, ERROR_BAD_SETTING, "the detector \"%s\" is listed twice", name);
        }
        VEC_PUSH(&setup->detectors, setup->common);
        memcpy(setup->detectors.items[setup->detectors.count - 1].name, name, strlen(name) + 1);
    }
    return true;
}

static bool derive_interval(struct config *config, struct error *error)
{
    if ((config->maintenance.period_hours > 0) != (config->maintenance.examples_per_hour > 0)) {
        return FAIL(
            error, ERROR_BAD_SETTING,
            "maintenance.period_hours and maintenance.examples_per_hour must be set together");
    }
    if (config->maintenance.period_hours == 0) {
        return true;
    }
    char examples[32];
    snprintf(examples, sizeof examples, "%.0f",
             ceil(config->maintenance.period_hours * config->maintenance.examples_per_hour));
    return config_set(config, "maintenance.examples", examples, error) ||
           FAIL_AT(error, "maintenance.period_hours times maintenance.examples_per_hour");
}

static bool finish(struct setup *setup, const struct draft *draft, struct error *error)
{
    setup->common = draft->common;
    bool good = list_detectors(setup, error);
    for (size_t i = 0; good && i < draft->exceptions.count; i++) {
        const struct exception *exception = &draft->exceptions.items[i];
        struct config *detector = find_detector(setup, exception->detector, error);
        good = detector != NULL
                   ? config_set(detector, exception->key->name, exception->value, error)
                   : FAIL_AT(error, "%s%.80s.%s", DRAFT_PREFIX, exception->detector,
                             exception->key->name);
    }
    for (size_t i = 0; good && i < setup->detectors.count; i++) {
        good = derive_interval(&setup->detectors.items[i], error);
    }
    return good &&
           (setup->common.maintenance.examples_per_hour == 0 ||
            setup->common.maintenance.period_hours == 0 || derive_interval(&setup->common, error));
}

bool setup_load(struct setup *setup, const struct config_source *source, struct error *error)
{
    struct draft draft = {.common = config_defaults()};
    *setup = (struct setup){0};
    bool good = source->path == NULL || draft_read_yaml(&draft, source->path, error);
    for (size_t i = 0; good && i < source->assignments.count; i++) {
        good = assign(&draft, source->assignments.items[i], error);
    }
    if (!(good = good && finish(setup, &draft, error))) {
        setup_free(setup);
    }
    draft_free(&draft);
    return good;
}

void setup_free(struct setup *setup)
{
    free(setup->detectors.items);
    *setup = (struct setup){0};
}

bool config_load(struct config *config, const struct config_source *source, const char *detector,
                 struct error *error)
{
    struct setup setup;
    const struct config *found =
        setup_load(&setup, source, error) ? find_detector(&setup, detector, error) : NULL;
    if (found != NULL) {
        *config = *found;
    }
    setup_free(&setup);
    return found != NULL;
}
