/* All detectors, which share one log. Zero-initialise. */
#ifndef DETECTOR_ROSTER_H
#define DETECTOR_ROSTER_H

#include "detector/entry.h"

enum { MAX_DETECTORS = 64 };

struct roster {
    struct detector *detectors[MAX_DETECTORS]; /* by number; NULL until its first entry */
};

/* Fails only if the entry is damaged. `scratch` is reset. */
bool roster_apply(struct roster *roster, const struct entry *entry, struct arena *scratch,
                  struct learner_news *news, struct error *error);
/* Appends a checkpoint. */
void roster_save(const struct roster *roster, struct buffer *out);
/* Fills an empty roster, or leaves it empty. */
bool roster_load(struct roster *roster, const void *bytes, size_t length, struct error *error);
void roster_free(struct roster *roster);

#endif
