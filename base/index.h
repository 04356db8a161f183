/* A hash index over items that the caller keeps in an array: it maps a hash to the positions of
 * the items that have it, and the caller compares the items. Zero-initialise.
 *
 *     struct index_cursor cursor = index_find(&index, hash);
 *     for (uint32_t at; index_next(&cursor, &at);) { if (matches(items[at])) ... }
 */
#ifndef BASE_INDEX_H
#define BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index_slot {
    uint32_t hash;
    uint32_t position_plus_one; /* 0 marks an empty slot */
};

/* Linear probing, at most half full. Other threads may search one while its owner adds to it, as
 * long as it is not full. They find all earlier entries, and must pass over any later ones. */
struct index {
    struct index_slot *slots;
    uint32_t mask;
    uint32_t count;
};

/* Invalid once the index changes. */
struct index_cursor {
    const struct index *index;
    uint32_t hash;
    uint32_t slot;
};

static inline struct index_cursor index_find(const struct index *index, uint32_t hash)
{
    return (struct index_cursor){index, hash, hash & index->mask};
}

static inline void index_prefetch(const struct index *index, uint32_t hash)
{
    if (index->slots != NULL) {
        __builtin_prefetch(&index->slots[hash & index->mask]);
    }
}

static inline bool index_next(struct index_cursor *cursor, uint32_t *position)
{
    const struct index *index = cursor->index;
    while (index->slots != NULL) {
        const struct index_slot *slot = &index->slots[cursor->slot];
        uint32_t position_plus_one = __atomic_load_n(&slot->position_plus_one, __ATOMIC_RELAXED);
        if (position_plus_one == 0) {
            break;
        }
        cursor->slot = (cursor->slot + 1) & index->mask;
        if (__atomic_load_n(&slot->hash, __ATOMIC_RELAXED) == cursor->hash) {
            *position = position_plus_one - 1;
            return true;
        }
    }
    return false;
}

/* Whether the next addition moves the slots. */
static inline bool index_is_full(const struct index *index)
{
    return index->slots == NULL || index->count > index->mask / 2;
}

/* A copy with twice the room. */
struct index index_doubled(const struct index *index);

void index_add(struct index *index, uint32_t hash, size_t position);
/* The entry must be present. */
void index_remove(struct index *index, uint32_t hash, size_t position);
/* Leaves an empty index. */
void index_free(struct index *index);

#endif
