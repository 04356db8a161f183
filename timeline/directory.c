#include "timeline/directory.h"

#include <stdlib.h>

#include "base/memory.h"

enum { LEAST_ROOM = 64, MOST_ROOM = 1 << 28, PART_BYTES = 4 << 20 };

/* Of so many entities, the one that matters least is dropped. */
enum { COMPARED = 12 };

/* One that has come only once counts as so many times longer away, and goes anyway in the end. */
enum { ONE_OFF_FACTOR = 64, ONE_OFF_EVENTS = 1 << 22 };

static struct listing *place_of(const struct directory *directory, uint64_t key)
{
    size_t at = key & (directory->room - 1);
    while (directory->listings[at].timeline != NULL && directory->listings[at].key != key) {
        at = (at + 1) & (directory->room - 1);
    }
    return &directory->listings[at];
}

struct timeline *directory_find(const struct directory *directory, uint64_t key)
{
    return directory->count > 0 ? place_of(directory, key)->timeline : NULL;
}

static void grow(struct directory *directory)
{
    struct directory old = *directory;
    directory->room = old.room > 0 ? 2 * old.room : LEAST_ROOM;
    directory->listings = mem_alloc_table(directory->room, sizeof *directory->listings);
    for (size_t at = 0; at < old.room; at++) {
        if (old.listings[at].timeline != NULL) {
            *place_of(directory, old.listings[at].key) = old.listings[at];
        }
    }
    free(old.listings);
}

struct timeline *directory_reach(struct directory *directory, uint64_t key)
{
    if (4 * (directory->count + 1) > 3 * directory->room) {
        grow(directory);
    }
    struct listing *listing = place_of(directory, key);
    bool is_new = listing->timeline == NULL;
    listing->key = key;
    timeline_own(&listing->timeline);
    directory->count += is_new;
    directory->bytes += is_new ? timeline_bytes(listing->timeline) : 0;
    return listing->timeline;
}

/* Later listings move back into the gap, unless that would put them before their own place. */
void directory_remove(struct directory *directory, size_t at)
{
    struct listing *all = directory->listings;
    size_t mask = directory->room - 1;
    directory->count--;
    directory->bytes -= timeline_bytes(all[at].timeline);
    timeline_release(all[at].timeline);
    all[at].timeline = NULL;
    for (size_t next = (at + 1) & mask; all[next].timeline != NULL; next = (next + 1) & mask) {
        if (((next - all[next].key) & mask) >= ((next - at) & mask)) {
            all[at] = all[next];
            all[next].timeline = NULL;
            at = next;
        }
    }
}

size_t directory_bytes(const struct directory *directory)
{
    return directory->bytes + directory->room * sizeof(struct listing);
}

/* A stride of the golden ratio thins the table evenly, where a sweep would leave it in clumps. */
static const struct timeline *advance(struct directory *directory)
{
    directory->hand = (directory->hand + ((size_t)((double)directory->room * 0.618034) | 1)) &
                      (directory->room - 1);
    return directory->listings[directory->hand].timeline;
}

static void drop_one(struct directory *directory, uint64_t now)
{
    size_t worst = 0;
    uint64_t longest = 0;
    for (size_t compared = 0; compared < COMPARED;) {
        const struct timeline *timeline = advance(directory);
        if (timeline != NULL) {
            uint64_t away = (now - timeline->seen_at) * (timeline->events > 1 ? 1 : ONE_OFF_FACTOR);
            worst = away >= longest ? directory->hand : worst;
            longest = away >= longest ? away : longest;
            compared++;
        }
    }
    directory_remove(directory, worst);
    directory->dropped++;
}

void directory_trim(struct directory *directory, uint64_t now, size_t most_bytes)
{
    while (directory->count > 0 && directory_bytes(directory) > most_bytes) {
        drop_one(directory, now);
    }
    for (int i = 0; i < 2 && now > ONE_OFF_EVENTS && directory->count > 0; i++) {
        const struct timeline *timeline = advance(directory);
        if (timeline != NULL && timeline->events == 1 && now - timeline->seen_at > ONE_OFF_EVENTS) {
            directory_remove(directory, directory->hand);
        }
    }
}

struct directory directory_share(const struct directory *directory)
{
    struct directory copy = *directory;
    copy.listings = mem_copy(directory->listings, directory->room, sizeof *copy.listings);
    for (size_t at = 0; at < copy.room; at++) {
        __builtin_prefetch(copy.listings[(at + 16) & (copy.room - 1)].timeline);
        timeline_hold(copy.listings[at].timeline);
    }
    return copy;
}

void directory_free(struct directory *directory)
{
    for (size_t at = 0; at < directory->room; at++) {
        timeline_release(directory->listings[at].timeline);
    }
    free(directory->listings);
}

void directory_archive(struct archive *archive, struct directory *directory)
{
    size_t room = archive_small(archive, (unsigned)directory->room, MOST_ROOM);
    directory->hand = archive_small(archive, (unsigned)directory->hand, (unsigned)room);
    archive_u64(archive, &directory->dropped);
    if (archive_loading(archive) && archive_require(archive, (room & (room - 1)) == 0)) {
        directory->listings = mem_alloc_table(room, sizeof *directory->listings);
        directory->room = room;
    }
}

/* Each keeps its place, since that decides which are dropped later. */
void directory_archive_part(struct archive *archive, struct directory *directory, size_t *next)
{
    bool loading = archive_loading(archive);
    while (*next < directory->room && !archive->failed &&
           (loading ? archive->remaining > 0 : archive->out->length < PART_BYTES)) {
        struct listing *listing = &directory->listings[(*next)++];
        timeline_archive(archive, &listing->timeline);
        if (listing->timeline != NULL) {
            archive_array(archive, &listing->key, 1, sizeof listing->key);
            directory->count += loading;
            directory->bytes += loading ? timeline_bytes(listing->timeline) : 0;
            archive_require(archive, directory->count < directory->room);
        }
    }
}
