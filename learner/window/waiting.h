/* The names of fields that have no column. One that has come before may have one, so that keys
 * which never repeat cost nothing. Zero-initialise. */
#ifndef LEARNER_WINDOW_WAITING_H
#define LEARNER_WINDOW_WAITING_H

#include "base/archive.h"

enum { WAITING_NAMES = 8192 };

struct waiting {
    uint32_t met[WAITING_NAMES];    /* hashes; a newer one takes an older one's place */
    uint32_t barred[WAITING_NAMES]; /* those that have had their turn */
    /* Since the last fit: a field that has come before is waiting for room, and one that is barred
     * has come. */
    bool crowded, knocked;
    bool rotating; /* fields have had to take turns */
};

/* Notes the name, and says whether it may have a column. */
static inline bool waiting_admits(struct waiting *waiting, uint32_t hash)
{
    bool known = waiting->met[hash % WAITING_NAMES] == hash ||
                 waiting->met[hash / WAITING_NAMES % WAITING_NAMES] == hash;
    /* Two places, so that two names in every row cannot keep each other out. */
    waiting->met[hash % WAITING_NAMES] = waiting->met[hash / WAITING_NAMES % WAITING_NAMES] = hash;
    bool barred = waiting->barred[hash % WAITING_NAMES] == hash;
    waiting->knocked = waiting->knocked || barred;
    return known && !barred;
}

static inline void waiting_archive(struct archive *archive, struct waiting *waiting)
{
    for (size_t i = 0; i < WAITING_NAMES; i++) {
        archive_u32(archive, &waiting->met[i]);
        archive_u32(archive, &waiting->barred[i]);
    }
    archive_bool(archive, &waiting->crowded);
    archive_bool(archive, &waiting->knocked);
    archive_bool(archive, &waiting->rotating);
}

#endif
