#include "config/setup.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "config/draft.h"
#include "config/time.h"

const char *draft_own_name(const char *name)
{
    if (strncmp(name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) != 0) {
        return NULL;
    }
    const char *dot = strchr(name + strlen(DRAFT_PREFIX), '.');
    return dot != NULL ? dot + 1 : "";
}

const struct key *draft_find_key(const char *name, struct error *error)
{
    if (feeds_own_name(name) != NULL) {
        return feed_find_key(feeds_own_name(name), error);
    }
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
    if (feeds_own_name(name) != NULL) {
        return feeds_set(&draft->feeds, name, value, error);
    }
    const char *own = draft_own_name(name);
    if (own == NULL) {
        return config_set(&draft->common, name, value, error);
    }
    struct config trial = draft->common;
    const struct key *key = draft_find_key(name, error);
    if (key == NULL || !config_set(&trial, own, value, error)) {
        return false;
    }
    const char *detector = name + strlen(DRAFT_PREFIX);
    VEC_PUSH(&draft->exceptions,
             (struct exception){arena_text(&draft->texts, detector, strcspn(detector, ".")), key,
                                arena_text(&draft->texts, value, strlen(value))});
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
    buffer_puts(&list, draft->common.detectors);
    config_list_append(&list, detector);
    bool good =
        check_name(detector, error) && config_set(&draft->common, "detectors", list.data, error);
    buffer_free(&list);
    return good;
}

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
    size_t length = strcspn(assignment, "=");
    const char *key = arena_text(&draft->texts, assignment, length);
    return (assignment[length] == '=' ? draft_set(draft, key, assignment + length + 1, error)
                                      : FAIL(error, ERROR_BAD_SETTING, "expected KEY=VALUE")) ||
           FAIL_AT(error, "--set %.80s", assignment);
}

static bool list_detectors(struct setup *setup, struct error *error)
{
    char name[CONFIG_TEXT_BYTES];
    const char *list = setup->common.detectors;
    list = config_list_next(&(const char *){list}, name) ? list : "default";
    while (config_list_next(&list, name)) {
        if (!check_name(name, error)) {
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

static bool check_feeds(const struct setup *setup, struct error *error)
{
    for (size_t i = 0; i < setup->feeds.count; i++) {
        const struct feed_config *feed = &setup->feeds.items[i];
        if (feed->topic[0] == '\0') {
            return FAIL(error, ERROR_BAD_SETTING,
                        FEEDS_PREFIX "%s.topic must be set; in YAML, quote one that starts with #",
                        feed->name);
        }
        if (feed->detector[0] != '\0' && find_detector(setup, feed->detector, error) == NULL) {
            return FAIL_AT(error, FEEDS_PREFIX "%s.detector", feed->name);
        }
    }
    return true;
}

static bool finish(struct setup *setup, const struct draft *draft, struct error *error)
{
    setup->common = draft->common;
    bool good = zone_check(&setup->common, error) && list_detectors(setup, error) &&
                check_feeds(setup, error);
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
    setup->feeds = draft.feeds;
    if (!(good = good && finish(setup, &draft, error))) {
        setup_free(setup);
    }
    free(draft.exceptions.items);
    arena_free(&draft.texts);
    return good;
}

void setup_free(struct setup *setup)
{
    free(setup->detectors.items);
    free(setup->feeds.items);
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
