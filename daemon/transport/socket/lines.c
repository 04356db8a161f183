#include "daemon/transport/socket/lines.h"

#include "daemon/transport/socket/recycle.h"

void lines_add(struct lines *lines, const char *bytes, size_t length)
{
    if (lines_has_unread(lines)) {
        buffer_consume(&lines->bytes, lines->taken);
    } else {
        recycle_buffer(&lines->bytes);
    }
    lines->scanned -= lines->taken;
    lines->taken = 0;
    buffer_append(&lines->bytes, bytes, length);
}

bool lines_next(struct lines *lines, size_t most_bytes, struct line *line)
{
    struct buffer *bytes = &lines->bytes;
    while (lines_has_unread(lines)) {
        char *start = bytes->data + lines->taken;
        char *end = memchr(bytes->data + lines->scanned, '\n', bytes->length - lines->scanned);
        size_t length = end != NULL ? (size_t)(end - start) : bytes->length - lines->taken;
        if (end == NULL && length <= most_bytes && !lines->ended) {
            lines->scanned = bytes->length;
            return false;
        }
        bool is_new = !lines->discarding;
        start[length] = '\0';
        lines->discarding = end == NULL;
        lines->scanned = lines->taken += length + (end != NULL);
        if (is_new) {
            *line = (struct line){length <= most_bytes ? start : NULL, length};
            return true;
        }
    }
    return false;
}

void lines_free(struct lines *lines)
{
    buffer_free(&lines->bytes);
}
