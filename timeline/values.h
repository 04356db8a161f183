/* The values that statistics had for one observation. Numbers keep six significant digits. */
#ifndef TIMELINE_VALUES_H
#define TIMELINE_VALUES_H

#include "base/archive.h"
#include "base/arena.h"
#include "timeline/statistic.h"

struct statistic_value {
    uint64_t key;
    const char *text; /* NULL for a number */
    float number;
};

/* Zero-initialise. Its memory is an arena's. A copy may be read while the original is not added to.
 */
struct statistic_values {
    struct statistic_value *items; /* in the order that they were put */
    uint32_t *places;              /* a hash table of twice the room: 1 + an item's place */
    size_t count, room;
};

void values_reserve(struct statistic_values *values, size_t more, struct arena *arena);

/* Does nothing if the key has a value, or if this one has no text and is not finite. */
void values_put(struct statistic_values *values, struct statistic_value value, struct arena *arena);

/* NULL if it is unknown. */
const struct statistic_value *values_find(const struct statistic_values *values, uint64_t key);
struct blp_term values_get(const struct statistic_values *values, uint64_t key);

/* Loaded text points into the archive's bytes. */
void values_archive(struct archive *archive, struct statistic_values *values, struct arena *arena);

#endif
