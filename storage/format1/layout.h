/*
 * Walks the bytes of format 1 without the code that wrote them, which is free to change. A layout
 * is a string of letters:
 *
 *     u  a whole number    f  4 bytes    t  a text        [...]  a count, and that many of these
 *     d  8 bytes           b  1 byte     c  a constant    s  a selection
 *     S  a scale           C  a curve    F  a fork, with those below it
 */
#ifndef STORAGE_FORMAT1_LAYOUT_H
#define STORAGE_FORMAT1_LAYOUT_H

#include "base/archive.h"

/* Bytes that it borrows. */
struct slice {
    const unsigned char *bytes;
    size_t length;
};

/* Passes over `times` of the layout, and returns their bytes. */
struct slice layout_repeat(struct archive *in, const char *layout, size_t times);

static inline struct slice layout_take(struct archive *in, const char *layout)
{
    return layout_repeat(in, layout, 1);
}

/* What has been read since `start`, which is a copy of the archive from then. */
static inline struct slice slice_since(struct archive start, const struct archive *in)
{
    return (struct slice){start.in, start.remaining - in->remaining};
}

static inline void slice_put(struct buffer *out, struct slice slice)
{
    buffer_append(out, slice.bytes, slice.length);
}

uint64_t take_whole(struct archive *in);
void put_whole(struct buffer *out, uint64_t value);
void put_text(struct buffer *out, const char *text);

#endif
