/* Growable bytes, kept NUL-terminated so that they can be read as text. Zero-initialise. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stddef.h>
#include <string.h>

#include "base/memory.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

/* Makes room for `length` more bytes. */
static inline void buffer_reserve(struct buffer *buffer, size_t length)
{
    buffer->data = mem_reserve(buffer->data, &buffer->capacity, buffer->length + length + 1, 1);
    buffer->data[buffer->length] = '\0';
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    buffer->data = mem_reserve(buffer->data, &buffer->capacity, buffer->length + length + 1, 1);
    if (length > 0) {
        memcpy(buffer->data + buffer->length, bytes, length);
    }
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

static inline void buffer_put(struct buffer *buffer, char byte)
{
    buffer_append(buffer, &byte, 1);
}

static inline void buffer_puts(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

/* A hint that the bytes, which another thread wrote, will soon be read. */
static inline void buffer_prefetch(const struct buffer *buffer)
{
    enum { CACHE_LINE_BYTES = 64, MOST_BYTES = 1024 };
    for (size_t at = 0; at < buffer->length && at < MOST_BYTES; at += CACHE_LINE_BYTES) {
        __builtin_prefetch(buffer->data + at);
    }
}

__attribute__((format(printf, 2, 3))) void buffer_printf(struct buffer *buffer, const char *format,
                                                         ...);
/* Valid until the buffer next changes. Never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_truncate(struct buffer *buffer, size_t length);
/* Drops the first `length` bytes. */
void buffer_consume(struct buffer *buffer, size_t length);
/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);
/* Leaves an empty buffer. */
void buffer_free(struct buffer *buffer);

#endif
