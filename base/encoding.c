#include "base/encoding.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"

enum { LONGEST_CHARACTER = 4, OUTPUT_STEP_BYTES = 65536 };

static iconv_t open_converter(const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    return (intptr_t)converter != -1 ? converter : NULL;
}

bool encoding_is_known(const char *name)
{
    iconv_t converter = name[0] != '\0' ? open_converter(name) : NULL;
    return converter != NULL && iconv_close(converter) == 0;
}

static void start(struct decoder *decoder)
{
    static const struct {
        const char *bytes;
        size_t length;
        const char *encoding;
    } marks[] = {{"\xff\xfe\0\0", 4, "UTF-32LE"},
                 {"\0\0\xfe\xff", 4, "UTF-32BE"},
                 {"\xff\xfe", 2, "UTF-16LE"},
                 {"\xfe\xff", 2, "UTF-16BE"},
                 {"\xef\xbb\xbf", 3, "UTF-8"}};
    struct buffer *held = &decoder->held;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (held->length >= marks[i].length &&
            memcmp(held->data, marks[i].bytes, marks[i].length) == 0) {
            decoder->encoding = marks[i].encoding;
            buffer_consume(held, marks[i].length);
            break;
        }
    }
    decoder->started = true;
    if (decoder->encoding == NULL || strcasecmp(decoder->encoding, "UTF-8") == 0 ||
        strcasecmp(decoder->encoding, "UTF8") == 0) {
        decoder->encoding = "UTF-8";
    } else if ((decoder->converter = open_converter(decoder->encoding)) == NULL) {
        snprintf(decoder->fault, sizeof decoder->fault, "this system cannot convert from %.40s",
                 decoder->encoding);
    }
}

/* Returns how many of the held bytes are good. */
static size_t convert(struct decoder *decoder, struct buffer *out)
{
    char *from = decoder->held.data;
    size_t left = decoder->held.length;
    if (decoder->converter == NULL) {
        size_t valid = text_valid_bytes(from, left);
        buffer_append(out, from, valid);
        return valid;
    }
    for (bool full = true; full;) {
        size_t room = OUTPUT_STEP_BYTES;
        buffer_reserve(out, room);
        char *to = out->data + out->length;
        /* At the end, a converter gives up the letter that it kept in case an accent followed. */
        char **input = decoder->held.length > 0 ? &from : NULL;
        full = iconv(decoder->converter, input, &left, &to, &room) == (size_t)-1 && errno == E2BIG;
        *to = '\0';
        out->length = (size_t)(to - out->data);
    }
    return decoder->held.length - left;
}

static void copy_marking_faults(struct decoder *decoder, size_t unfinished_bytes,
                                struct buffer *out)
{
    const struct buffer *held = &decoder->held;
    size_t at = 0;
    while (at < held->length) {
        const char *text = held->data + at;
        size_t valid = text_valid_bytes(text, held->length - at);
        size_t start = out->length;
        buffer_append(out, text, valid);
        for (char *nul = out->data + start; (nul += strlen(nul)) < out->data + out->length;) {
            *nul = (char)DECODER_FAULT_MARK;
            decoder->has_marked = true;
        }
        at += valid;
        size_t left = held->length - at;
        if (left == 0 || (left <= unfinished_bytes && strcspn(text + valid, "\r\n") == left)) {
            break;
        }
        buffer_put(out, (char)DECODER_FAULT_MARK);
        decoder->has_marked = true;
        at++;
    }
    buffer_consume(&decoder->held, at);
}

void decoder_feed(struct decoder *decoder, const char *bytes, size_t length, struct buffer *out)
{
    size_t unfinished_bytes = length > 0 ? LONGEST_CHARACTER - 1 : 0;
    buffer_append(&decoder->held, bytes, length);
    buffer_reserve(out, 0);
    if (!decoder->started && (length == 0 || decoder->held.length > unfinished_bytes)) {
        start(decoder);
    }
    if (!decoder->started || decoder->fault[0] != '\0') {
        return;
    }
    if (decoder->marks_faults && decoder->converter == NULL) {
        copy_marking_faults(decoder, unfinished_bytes, out);
        return;
    }
    size_t before = out->length;
    buffer_consume(&decoder->held, convert(decoder, out));
    size_t end = before + strlen(out->data + before);
    if (end < out->length || decoder->held.length > unfinished_bytes) {
        snprintf(decoder->fault, sizeof decoder->fault,
                 "%s is not valid %.40s; name its encoding with --encoding",
                 end < out->length ? "a NUL byte: this is not a text file, or it" : "the text",
                 decoder->encoding);
        buffer_truncate(out, end);
    }
}

void decoder_free(struct decoder *decoder)
{
    if (decoder->converter != NULL) {
        iconv_close(decoder->converter);
    }
    buffer_free(&decoder->held);
}
