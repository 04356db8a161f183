/* The digests of the latest observations that had an id, by which one that comes again is known. */
#ifndef TIMELINE_DIGESTS_H
#define TIMELINE_DIGESTS_H

#include "base/archive.h"

/* At least so many are kept, and at most twice that. */
enum { DIGESTS_KEPT = 3 << 18 };

struct digest_set {
    uint64_t *items; /* a hash table, with 0 in a free place */
    size_t room, count;
};

/* Zero-initialise. */
struct digests {
    struct digest_set newer, older;
};

/* A digest is never 0. */
bool digests_have(const struct digests *digests, uint64_t digest);
void digests_add(struct digests *digests, uint64_t digest);

size_t digests_bytes(const struct digests *digests);
struct digests digests_copy(const struct digests *digests);
void digests_free(struct digests *digests);
void digests_archive(struct archive *archive, struct digests *digests);

#endif
