#include "config/text_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "base/encoding.h"
#include "base/text.h"

enum { LARGEST_FILE = 512 << 20, DOS_END_OF_FILE = 0x1a };

/* Stops at a NUL, and returns the last line's number. Joined files have a byte-order mark at each
 * seam. */
static size_t unify_lines(struct buffer *text)
{
    size_t line = 1;
    char *to = text->data;
    for (const char *from = text->data; *from != '\0';) {
        from += text_bom_bytes(from, strnlen(from, 3));
        size_t length = strcspn(from, "\r\n");
        memmove(to, from, length);
        to += length;
        from += length;
        if (*from != '\0') {
            from += from[0] == '\r' && from[1] == '\n' ? 2 : 1;
            *to++ = '\n';
            line++;
        }
    }
    to -= to > text->data && to[-1] == DOS_END_OF_FILE;
    buffer_truncate(text, (size_t)(to - text->data));
    return line;
}

static bool read_all(FILE *file, const char *path, struct buffer *text, struct error *error)
{
    struct decoder decoder = {0};
    char chunk[65536];
    const char *fault = NULL;
    for (size_t length = 1; length > 0 && fault == NULL && text->length < LARGEST_FILE;) {
        size_t before = text->length;
        length = feof(file) || ferror(file) ? 0 : fread(chunk, 1, sizeof chunk, file);
        decoder_feed(&decoder, chunk, length, text);
        bool binary = before + strlen(text->data + before) < text->length;
        fault = binary ? "a NUL byte: this is not a text file" : decoder.fault;
    }
    decoder_free(&decoder);
    if (ferror(file)) {
        return FAIL(error, ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    }
    if (text->length >= LARGEST_FILE) {
        return FAIL(error, ERROR_LIMIT, "%s is over the limit of 512 MiB", path);
    }
    size_t line = unify_lines(text);
    return fault == NULL || FAIL(error, ERROR_BAD_PROGRAM, "%s:%zu: %s", path, line, fault);
}

char *read_text_file(const char *path, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        error_set(error, ERROR_IO, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct buffer text = {0};
    char *result = read_all(file, path, &text, error) ? buffer_take(&text) : NULL;
    buffer_free(&text);
    fclose(file);
    return result;
}

void error_in_file(struct error *error, const char *path)
{
    bool has_place = isdigit((unsigned char)error->message[0]);
    error_set(error, error->code, "%.200s:%s%s", path, has_place ? "" : " ", error->message);
}
