#include "base/encoding.h"

#include <errno.h>
#include <stdint.h>

#include "base/text.h"

enum { LONGEST_CHARACTER = 4 };

static const char UTF_8[] = "UTF-8";
static const char WINDOWS[] = "WINDOWS-1252";
static const char MIXED[] = "the text mixes UTF-8 with another encoding; save the file as UTF-8";

static void convert_from(struct decoder *decoder, const char *encoding)
{
    decoder->encoding = encoding;
    decoder->converter = iconv_open(UTF_8, encoding);
    if ((intptr_t)decoder->converter == -1) {
        decoder->converter = NULL;
        decoder->fault = "the text is not UTF-8, and this system cannot convert it";
    }
}

/* Returns the length of the byte-order mark. */
static size_t start(struct decoder *decoder, const char *bytes, size_t length)
{
    static const struct {
        const char *mark;
        size_t length;
        const char *encoding;
    } marks[] = {{"\xff\xfe\0\0", 4, "UTF-32LE"},
                 {"\0\0\xfe\xff", 4, "UTF-32BE"},
                 {"\xff\xfe", 2, "UTF-16LE"},
                 {"\xfe\xff", 2, "UTF-16BE"}};
    decoder->started = true;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (length >= marks[i].length && memcmp(bytes, marks[i].mark, marks[i].length) == 0) {
            convert_from(decoder, marks[i].encoding);
            return marks[i].length;
        }
    }
    if (length >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1]) {
        convert_from(decoder, bytes[0] != '\0' ? "UTF-16LE" : "UTF-16BE");
    }
    size_t mark = text_bom_bytes(bytes, length);
    decoder->encoding = mark > 0 ? UTF_8 : decoder->encoding;
    return mark;
}

static size_t ascii_bytes(const char *bytes, size_t length)
{
    size_t at = 0;
    for (uint64_t words[4]; at + sizeof words <= length; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words);
        if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U) != 0) {
            break;
        }
    }
    while (at < length && (unsigned char)bytes[at] < 0x80) {
        at++;
    }
    return at;
}

/* Whether the next chunk may finish a character that these bytes begin. */
static bool is_cut_short(const char *bytes, size_t length)
{
    bool cut = length < LONGEST_CHARACTER && (unsigned char)bytes[0] >= 0xc2;
    for (size_t i = 1; cut && i < length; i++) {
        cut = ((unsigned char)bytes[i] & 0xc0) == 0x80;
    }
    return cut;
}

static size_t copy_utf8(struct decoder *decoder, const char *bytes, size_t length, bool ended,
                        struct buffer *out)
{
    size_t at = ascii_bytes(bytes, length);
    for (size_t size; at < length && (size = text_character_bytes(bytes + at, length - at)) > 0;) {
        decoder->encoding = UTF_8;
        at += size + ascii_bytes(bytes + at + size, length - at - size);
    }
    buffer_append(out, bytes, at);
    if (at < length && (ended || !is_cut_short(bytes + at, length - at))) {
        if (decoder->encoding == NULL) {
            convert_from(decoder, WINDOWS);
        } else {
            decoder->fault = MIXED;
        }
    }
    return at;
}

/* Western letters and punctuation in UTF-8 start with these bytes, and make no sense otherwise.
 * Stops at such a character, or at what the next chunk may make into one. */
static size_t bytes_before_utf8(const char *bytes, size_t length, bool ended)
{
    for (size_t at = 0; at < length; at++) {
        if ((bytes[at] == '\xc3' || bytes[at] == '\xe2') &&
            (text_character_bytes(bytes + at, length - at) > 0 ||
             (!ended && is_cut_short(bytes + at, length - at)))) {
            return at;
        }
    }
    return length;
}

static size_t convert(struct decoder *decoder, const char *bytes, size_t length, bool ended,
                      struct buffer *out)
{
    size_t usable = decoder->encoding == WINDOWS ? bytes_before_utf8(bytes, length, ended) : length;
    size_t left = usable;
    size_t room = 3 * usable;
    buffer_reserve(out, room);
    char *from = (char *)bytes;
    char *to = out->data + out->length;
    if (iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1 &&
        (errno != EINVAL || ended)) {
        decoder->fault = "the text is not valid UTF-8, UTF-16 or Windows-1252";
    } else if (usable < length && text_character_bytes(bytes + usable, length - usable) > 0) {
        decoder->fault = MIXED;
    }
    *to = '\0';
    out->length = (size_t)(to - out->data);
    return usable - left;
}

void decoder_feed(struct decoder *decoder, const char *bytes, size_t length, struct buffer *out)
{
    bool ended = length == 0;
    struct buffer joined = decoder->held;
    decoder->held = (struct buffer){0};
    if (joined.length > 0) {
        buffer_append(&joined, bytes, length);
        bytes = joined.data;
        length = joined.length;
    }
    buffer_reserve(out, 0);
    size_t at = 0;
    if (!decoder->started && (ended || length >= LONGEST_CHARACTER)) {
        at = start(decoder, bytes, length);
    }
    if (decoder->started && decoder->fault == NULL && decoder->converter == NULL) {
        at += copy_utf8(decoder, bytes + at, length - at, ended, out);
    }
    if (decoder->fault == NULL && decoder->converter != NULL) {
        at += convert(decoder, bytes + at, length - at, ended, out);
    }
    if (decoder->fault == NULL && at < length) {
        buffer_append(&decoder->held, bytes + at, length - at);
    }
    buffer_free(&joined);
}

void decoder_free(struct decoder *decoder)
{
    if (decoder->converter != NULL) {
        iconv_close(decoder->converter);
    }
    buffer_free(&decoder->held);
}
