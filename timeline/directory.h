/* The timelines of the entities, in bounded memory. Which of them go depends on how many events
 * have come since theirs, and never on the clock. */
#ifndef TIMELINE_DIRECTORY_H
#define TIMELINE_DIRECTORY_H

#include "timeline/timeline.h"

struct listing {
    uint64_t key;              /* of the id in its role */
    struct timeline *timeline; /* NULL in a free place */
};

/* Zero-initialise. */
struct directory {
    struct listing *listings; /* a hash table */
    size_t room, count;
    size_t bytes;     /* of the timelines. Whoever changes one keeps it true */
    size_t hand;      /* goes round, looking for entities to drop */
    uint64_t dropped; /* for want of memory */
};

/* NULL if there is none. */
struct timeline *directory_find(const struct directory *directory, uint64_t key);

/* Finds or makes it, for the caller alone to change. */
struct timeline *directory_reach(struct directory *directory, uint64_t key);

/* Another listing may take the place. */
void directory_remove(struct directory *directory, size_t at);

size_t directory_bytes(const struct directory *directory);

/* After each event. `now` counts them. */
void directory_trim(struct directory *directory, uint64_t now, size_t most_bytes);

/* A copy that holds the same timelines. */
struct directory directory_share(const struct directory *directory);
void directory_free(struct directory *directory);

/* All but the timelines, and then some of those. Saving goes on from `*next`, and advances it. */
void directory_archive(struct archive *archive, struct directory *directory);
void directory_archive_part(struct archive *archive, struct directory *directory, size_t *next);

#endif
