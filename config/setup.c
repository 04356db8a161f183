#include "config/setup.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "config/draft.h"

static const char PREFIX[] = "detectors.";

const char *draft_own_name(const char *name)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0) {
        return NULL;
    }
    const char *dot = strchr(name + strlen(PREFIX), '.');
    return dot != NULL ? dot + 1 : "";
}

const struct key *draft_find_key(const char *name, struct error *error)
{
    const char *own = draft_own_name(name);
    const struct key *key = config_find_key(own != NULL ? own : name, error);
    if (key != NULL && own != NULL && !key_is_per_detector(key)) {
        error_set(error, ERROR_BAD_SETTING,
                  "%s is for the whole daemon, and cannot be set for one detector", own);
        return NULL;
    }
    return key;
}

bool draft_set(struct draft *draft, const char *name, const char *value, struct error *error)
{
    const char *own = draft_own_name(name);
    if (own == NULL) {
        return config_set(&draft->common, name, value, error);
    }
    struct config trial = draft->common;
    const struct key *key = draft_find_key(name, error);
    if (key == NULL || !config_set(&trial, own, value, error)) {
        return false;
    }
    char *detector = mem_text(name + strlen(PREFIX));
    detector[strcspn(detector, ".")] = '\0';
    VEC_PUSH(&draft->exceptions, (struct exception){detector, key, mem_text(value)});
    return true;
}

static bool check_name(const char *name, struct error *error)
{
    char printable[DETECTOR_NAME_BYTES];
    snprintf(printable, sizeof printable, "%.*s", DETECTOR_NAME_BYTES - 1, name);
    text_make_printable(printable);
    return (name[0] != '\0' && strcmp(printable, name) == 0 && strpbrk(name, ".,=") == NULL) ||
           FAIL(error, ERROR_BAD_SETTING,
                "a detector's name has 1 to %d bytes and no dot, comma or =, unlike \"%.80s\"",
                DETECTOR_NAME_BYTES - 1, name);
}

bool draft_declare(struct draft *draft, const char *detector, struct error *error)
{
    struct buffer list = {0};
    buffer_printf(&list, "%s%s%s", draft->common.detectors,
                  draft->common.detectors[0] != '\0' ? "," : "", detector);
    bool good =
        check_name(detector, error) && config_set(&draft->common, "detectors", list.data, error);
    buffer_free(&list);
    return good;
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
    list = list[strspn(list, ", ")] != '\0' ? list : "default";
    while (config_list_next(&list, name)) {
        if (!check_name(name, error)) {
            return false;
        }
        if (setup->detectors.count > 0 && setup_detector(setup, name, error) != NULL) {
            return FAIL(error, ERROR_BAD_SETTING, "the detector \"%s\" is listed twice", name);
        }
        VEC_PUSH(&setup->detectors, setup->common);
        memcpy(setup->detectors.items[setup->detectors.count - 1].name, name, strlen(name) + 1);
    }
    error->message[0] = '\0';
    return true;
}

static bool derive_interval(struct config *config, struct error *error)
{
    if ((config->maintenance.period_hours > 0) != (config->maintenance.examples_per_hour > 0)) {
        return FAIL(
            error, ERROR_BAD_SETTING,
            "maintenance.period_hours and maintenance.examples_per_hour must be set together");
    }
    if (config->maintenance.period_hours > 0) {
        config->maintenance.examples = (uint64_t)ceil(config->maintenance.period_hours *
                                                      config->maintenance.examples_per_hour);
    }
    return true;
}

static bool finish(struct setup *setup, const struct draft *draft, struct error *error)
{
    setup->common = draft->common;
    bool good = list_detectors(setup, error);
    for (size_t i = 0; good && i < draft->exceptions.count; i++) {
        const struct exception *exception = &draft->exceptions.items[i];
        const struct config *detector = setup_detector(setup, exception->detector, error);
        good =
            detector != NULL
                ? config_set(&setup->detectors.items[detector - setup->detectors.items],
                             exception->key->name, exception->value, error)
                : FAIL_AT(error, "%s%.80s.%s", PREFIX, exception->detector, exception->key->name);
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
    for (size_t i = 0; i < draft.exceptions.count; i++) {
        free(draft.exceptions.items[i].detector);
        free(draft.exceptions.items[i].value);
    }
    free(draft.exceptions.items);
    return good;
}

void setup_free(struct setup *setup)
{
    free(setup->detectors.items);
    *setup = (struct setup){0};
}

const struct config *setup_detector(const struct setup *setup, const char *name,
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

void setup_print(const struct setup *setup, struct buffer *out)
{
    config_print(&setup->common, out);
    for (size_t i = 0; i < setup->detectors.count; i++) {
        config_print_differences(&setup->detectors.items[i], &setup->common, out);
    }
}

bool config_load(struct config *config, const struct config_source *source, const char *detector,
                 struct error *error)
{
    struct setup setup;
    const struct config *found =
        setup_load(&setup, source, error) ? setup_detector(&setup, detector, error) : NULL;
    if (found != NULL) {
        *config = *found;
    }
    setup_free(&setup);
    return found != NULL;
}
