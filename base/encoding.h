/* Turns a file's bytes into UTF-8, a chunk at a time. The encoding is what a byte-order mark names,
 * else what the caller names, else UTF-8. It is never guessed. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include <iconv.h>
#include <stdbool.h>

#include "base/buffer.h"

/* No UTF-8 has this byte. */
enum { DECODER_FAULT_MARK = 0xff };

/* Set the first two members and zero the rest. */
struct decoder {
    const char *encoding; /* as for iconv, or NULL */
    bool marks_faults;    /* in UTF-8, a bad byte becomes the mark, and the text goes on */

    bool started, has_marked;
    iconv_t converter;  /* NULL for UTF-8 */
    struct buffer held; /* the start of a character that the next chunk ends */
    char fault[160];    /* why the text stops where it does, or "" */
};

bool encoding_is_known(const char *name);

/* Appends the text, up to a fault if there is one. A NUL is a fault. No bytes mean the end of the
 * file. */
void decoder_feed(struct decoder *decoder, const char *bytes, size_t length, struct buffer *out);
void decoder_free(struct decoder *decoder);

#endif
