#include "daemon/detectors.h"

#include "base/text.h"
#include "daemon/journal.h"
#include "storage/catalog.h"

struct detector *detectors_find(const detectors *list, const char *name, struct error *error)
{
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < list->count; i++) {
        if (name == NULL || strcmp(list->items[i].config.name, name) == 0) {
            return &list->items[i];
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        nearest_offer(&nearest, list->items[i].config.name);
    }
    error_set(error, ERROR_BAD_REQUEST, "unknown detector \"%.80s\"; the nearest is \"%s\"", name,
              nearest.best);
    return NULL;
}

struct detector *detectors_numbered(const detectors *list, uint32_t number)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].number == number) {
            return &list->items[i];
        }
    }
    return NULL;
}

static void warn_of_unlisted(const detectors *list, struct store *store,
                             const struct roster *roster)
{
    for (uint32_t number = 0; number < MAX_DETECTORS; number++) {
        const struct learner *learner = roster->learners[number];
        struct buffer name = {0};
        struct error unused;
        if (learner != NULL && learner_status(learner).examples > 0 &&
            detectors_numbered(list, number) == NULL &&
            catalog_name(store, number, &name, &unused)) {
            journal(
                JOURNAL_WARNING,
                "the detector \"%s\" is kept but not served, since the setting detectors lacks it",
                buffer_text(&name));
        }
        buffer_free(&name);
    }
}

bool detectors_open(detectors *list, const struct setup *setup, struct store *store,
                    const struct roster *roster, uint64_t seq, struct error *error)
{
    for (size_t i = 0; i < setup->detectors.count; i++) {
        VEC_PUSH(list, (struct detector){0});
        if (!detector_open(&list->items[i], &setup->detectors.items[i], store, roster, seq,
                           error)) {
            return false;
        }
    }
    warn_of_unlisted(list, store, roster);
    return true;
}

void detectors_free(detectors *list)
{
    for (size_t i = 0; i < list->count; i++) {
        detector_free(&list->items[i]);
    }
    free(list->items);
}
