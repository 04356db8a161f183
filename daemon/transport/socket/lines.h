/* Cuts what a client sends into lines, and never keeps much more than the longest allowed. */
#ifndef DAEMON_TRANSPORT_SOCKET_LINES_H
#define DAEMON_TRANSPORT_SOCKET_LINES_H

#include <stdbool.h>

#include "base/buffer.h"

/* Zero-initialise. */
struct lines {
    struct buffer bytes; /* those before `taken` have been given out */
    size_t taken;
    size_t scanned;  /* no newline lies between `taken` and here */
    bool discarding; /* the rest of an overlong line */
    bool ended;      /* no more will come, so the last line needs no newline */
};

/* Terminated in place of its newline. It lasts until more bytes are added. */
struct line {
    const char *text; /* NULL for a line that is too long */
    size_t length;
};

void lines_add(struct lines *lines, const char *bytes, size_t length);
/* False if no whole line has arrived. One of more than `most_bytes` is given once, as soon as that
 * is known. */
bool lines_next(struct lines *lines, size_t most_bytes, struct line *line);
void lines_free(struct lines *lines);

static inline bool lines_has_unread(const struct lines *lines)
{
    return lines->taken < lines->bytes.length;
}

#endif
