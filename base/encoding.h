/* Turns a file's bytes into UTF-8, a chunk at a time. A byte-order mark, or the zeros in the first
 * characters, tell UTF-16 and UTF-32. Otherwise the first byte beyond ASCII tells UTF-8 from
 * Windows-1252. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include <iconv.h>
#include <stdbool.h>

#include "base/buffer.h"

/* Zero-initialise. */
struct decoder {
    bool started;
    const char *encoding; /* NULL while all has been ASCII */
    iconv_t converter;    /* NULL for UTF-8 */
    struct buffer held;   /* the start of a character that the next chunk ends */
    const char *fault;    /* why the text stops where it does, or NULL */
};

/* Appends the text, up to a fault if there is one. No bytes mean the end of the file. */
void decoder_feed(struct decoder *decoder, const char *bytes, size_t length, struct buffer *out);
void decoder_free(struct decoder *decoder);

#endif
