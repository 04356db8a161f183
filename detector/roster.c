#include "detector/roster.h"

#include <inttypes.h>

bool roster_apply(struct roster *roster, const struct entry *entry, struct arena *scratch,
                  struct learner_news *news, struct error *error)
{
    if (entry->kind == ENTRY_ERASURE) {
        return FAIL(error, ERROR_DAMAGED,
                    "there was an erasure at entry %" PRIu64 "; restore a backup", entry->seq);
    }
    if (entry->detector >= MAX_DETECTORS ||
        (roster->detectors[entry->detector] == NULL && entry->kind != ENTRY_SETTINGS)) {
        return FAIL(error, ERROR_DAMAGED,
                    "entry %" PRIu64 " of the log precedes its detector's settings", entry->seq);
    }
    struct detector **detector = &roster->detectors[entry->detector];
    bool is_new = *detector == NULL;
    *detector = is_new ? detector_new(&(struct learner_settings){0}) : *detector;
    bool applied = entry_apply(entry, *detector, scratch, news, error);
    news->model = news->model || is_new; /* model 0 is the program that knows nothing */
    return applied;
}

/* For each detector: its number, its length, and its sections. MAX_DETECTORS ends the list.
 */
void roster_save(const struct roster *roster, struct buffer *out)
{
    for (size_t number = 0; number < MAX_DETECTORS; number++) {
        if (roster->detectors[number] != NULL) {
            uint64_t length = 0;
            buffer_put(out, (char)number);
            buffer_append(out, &length, sizeof length);
            size_t start = out->length;
            detector_save(roster->detectors[number], out);
            length = out->length - start;
            memcpy(out->data + start - sizeof length, &length, sizeof length);
        }
    }
    buffer_put(out, MAX_DETECTORS);
}

bool roster_load(struct roster *roster, const void *bytes, size_t length, struct error *error)
{
    struct archive archive = archive_loader(bytes, length);
    error_set(error, ERROR_DAMAGED, "it is cut short or damaged");
    for (unsigned number;
         (number = archive_small(&archive, 0, MAX_DETECTORS)) < MAX_DETECTORS && !archive.failed;) {
        uint64_t size = 0;
        archive_array(&archive, &size, 1, sizeof size);
        const void *state = archive_take(&archive, size);
        if (archive_require(&archive, roster->detectors[number] == NULL)) {
            roster->detectors[number] = detector_load(state, size, error);
            archive_require(&archive, roster->detectors[number] != NULL);
        }
    }
    if (!archive_require(&archive, archive.remaining == 0)) {
        roster_free(roster);
    }
    return !archive.failed;
}

void roster_free(struct roster *roster)
{
    for (size_t number = 0; number < MAX_DETECTORS; number++) {
        detector_free(roster->detectors[number]);
    }
    *roster = (struct roster){0};
}
