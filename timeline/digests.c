#include "timeline/digests.h"

#include <stdlib.h>

#include "base/memory.h"

enum { LEAST_ROOM = 256, MOST_ROOM = DIGESTS_KEPT / 3 * 4 };

static uint64_t *place_of(const struct digest_set *set, uint64_t digest)
{
    size_t at = digest >> 32 & (set->room - 1);
    while (set->items[at] != 0 && set->items[at] != digest) {
        at = (at + 1) & (set->room - 1);
    }
    return &set->items[at];
}

bool digests_have(const struct digests *digests, uint64_t digest)
{
    return (digests->newer.count > 0 && *place_of(&digests->newer, digest) != 0) ||
           (digests->older.count > 0 && *place_of(&digests->older, digest) != 0);
}

void digests_add(struct digests *digests, uint64_t digest)
{
    struct digest_set *set = &digests->newer;
    if (set->count >= DIGESTS_KEPT) {
        free(digests->older.items);
        digests->older = *set;
        *set = (struct digest_set){0};
    }
    if (4 * (set->count + 1) > 3 * set->room) {
        struct digest_set old = *set;
        set->room = old.room > 0 ? 2 * old.room : LEAST_ROOM;
        set->items = mem_alloc_table(set->room, sizeof *set->items);
        for (size_t at = 0; at < old.room; at++) {
            if (old.items[at] != 0) {
                *place_of(set, old.items[at]) = old.items[at];
            }
        }
        free(old.items);
    }
    *place_of(set, digest) = digest;
    set->count++;
}

size_t digests_bytes(const struct digests *digests)
{
    return (digests->newer.room + digests->older.room) * sizeof(uint64_t);
}

struct digests digests_copy(const struct digests *digests)
{
    struct digests copy = *digests;
    copy.newer.items = mem_copy(copy.newer.items, copy.newer.room, sizeof(uint64_t));
    copy.older.items = mem_copy(copy.older.items, copy.older.room, sizeof(uint64_t));
    return copy;
}

void digests_free(struct digests *digests)
{
    free(digests->newer.items);
    free(digests->older.items);
}

static void archive_set(struct archive *archive, struct digest_set *set)
{
    set->room = archive_small(archive, (unsigned)set->room, MOST_ROOM);
    if (archive_loading(archive)) {
        set->items = mem_alloc_table(set->room, sizeof *set->items);
    }
    archive_array(archive, set->items, set->room, sizeof *set->items);
    for (size_t at = 0; archive_loading(archive) && at < set->room; at++) {
        set->count += set->items[at] != 0;
    }
    archive_require(archive, (set->room & (set->room - 1)) == 0 && 4 * set->count <= 3 * set->room);
}

void digests_archive(struct archive *archive, struct digests *digests)
{
    archive_set(archive, &digests->newer);
    archive_set(archive, &digests->older);
}
