#include "config/draft.h"

#include "base/text.h"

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
    char *detector = mem_text(name + strlen(DRAFT_PREFIX));
    detector[strcspn(detector, ".")] = '\0';
    VEC_PUSH(&draft->exceptions, (struct exception){detector, key, mem_text(value)});
    return true;
}

bool draft_check_name(const char *name, struct error *error)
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
    bool good = draft_check_name(detector, error) &&
                config_set(&draft->common, "detectors", list.data, error);
    buffer_free(&list);
    return good;
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->exceptions.count; i++) {
        free(draft->exceptions.items[i].detector);
        free(draft->exceptions.items[i].value);
    }
    free(draft->exceptions.items);
}
