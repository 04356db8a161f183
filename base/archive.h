/* Binary saving and loading through one description: the same calls write a value or read it back,
 * so the two directions cannot drift apart. Saving never changes a value.
 *
 * Whole numbers are LEB128; floats and arrays are little-endian; text is a length, the bytes and a
 * NUL. A failed read is sticky and yields zeros, so check `failed` once at the end, or before using
 * a value as an index. */
#ifndef BASE_ARCHIVE_H
#define BASE_ARCHIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

struct archive {
    struct buffer *out; /* NULL when loading */
    const unsigned char *in;
    size_t remaining;
    bool failed;
    unsigned version; /* of the section that the bytes are in */
};

static inline struct archive archive_saver(struct buffer *out)
{
    return (struct archive){.out = out};
}

static inline struct archive archive_loader(const void *bytes, size_t length)
{
    return (struct archive){.in = bytes, .remaining = length};
}

static inline bool archive_loading(const struct archive *archive)
{
    return archive->out == NULL;
}

/* Fails the archive unless `holds`, and returns whether it is still good. */
static inline bool archive_require(struct archive *archive, bool holds)
{
    archive->failed = archive->failed || !holds;
    return !archive->failed;
}

/* Skips over bytes while loading, and returns them, or NULL. */
const unsigned char *archive_take(struct archive *archive, size_t length);
void archive_array(struct archive *archive, void *items, size_t count, size_t size);
void archive_u64(struct archive *archive, uint64_t *value);
void archive_u32(struct archive *archive, uint32_t *value);
void archive_bool(struct archive *archive, bool *value);
/* Fails on NaN. */
void archive_double(struct archive *archive, double *value);
/* Fails outside the range. */
static inline void archive_within(struct archive *archive, double *value, double least, double most)
{
    archive_double(archive, value);
    archive_require(archive, !archive_loading(archive) || (*value >= least && *value <= most));
}
/* For enumerations and small counts: returns the value, which must not exceed `most`. */
unsigned archive_small(struct archive *archive, unsigned value, unsigned most);
/* Returns the count of items that follow. Each takes a byte, which bounds it. */
size_t archive_count(struct archive *archive, size_t count);
/* Returns the text, which may be NULL. Loaded text points into the archive's bytes. */
const char *archive_text(struct archive *archive, const char *text);
/* Loads a copy, which the caller frees. */
void archive_owned_text(struct archive *archive, char **text);

/* Archives a vector's length. Loading fills an empty vector with that many zeroed items. */
#define ARCHIVE_VEC(archive, vec)                                                         \
    ((vec)->items = archive_vec((archive), (vec)->items, &(vec)->count, &(vec)->capacity, \
                                sizeof *(vec)->items))

void *archive_vec(struct archive *archive, void *items, size_t *count, size_t *capacity,
                  size_t size);

/* Loads a copy into an empty buffer. */
void archive_buffer(struct archive *archive, struct buffer *buffer);

#endif
