#include "base/unicode.h"

#include <string.h>
#include <utf8proc.h>

#include "base/memory.h"
#include "base/text.h"

/* utf8proc sorts a run of marks in quadratic time. */
enum { MOST_MARKS = 64 };

/* The first byte of U+0300, before which nothing composes. */
enum { FIRST_MARK_BYTE = 0xcc };

/* Text of only these is composed already: Latin, Greek, Cyrillic, kana, ideographs and Hangul. */
static bool is_stable(uint32_t point)
{
    static const uint32_t RANGES[][2] = {{0, 0x2ff},       {0x388, 0x482},   {0x3041, 0x3096},
                                         {0x30a0, 0x30ff}, {0x4e00, 0x9fff}, {0xac00, 0xd7a3}};
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(RANGES); i++) {
        found = point >= RANGES[i][0] && point <= RANGES[i][1];
    }
    return found;
}

static const char *convert(const char *text, utf8proc_option_t form, struct arena *arena)
{
    bool may_change = false;
    size_t marks = 0;
    for (size_t at = 0, bytes = 0; text[at] != '\0'; at += bytes) {
        uint32_t point = 0;
        bytes = text_decode(text + at, &point);
        if (bytes == 0 || marks > MOST_MARKS) {
            return text;
        }
        bool stable = is_stable(point);
        utf8proc_category_t category =
            stable ? UTF8PROC_CATEGORY_LO : utf8proc_category((int32_t)point);
        marks =
            category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ? marks + 1 : 0;
        may_change = may_change || (form == UTF8PROC_COMPOSE ? !stable : bytes > 1);
    }
    if (!may_change) {
        return text;
    }
    uint8_t *converted = NULL;
    utf8proc_ssize_t length = utf8proc_map((const uint8_t *)text, 0, &converted,
                                           UTF8PROC_NULLTERM | UTF8PROC_STABLE | form);
    if (length == UTF8PROC_ERROR_NOMEM) {
        abort();
    }
    if (length >= 0 && strcmp((char *)converted, text) != 0) {
        text = arena_text(arena, (char *)converted, (size_t)length);
    }
    free(converted);
    return text;
}

static bool has_byte_from(const char *text, unsigned char least)
{
    while (*text != '\0' && (unsigned char)*text < least) {
        text++;
    }
    return *text != '\0';
}

const char *unicode_compose(const char *text, struct arena *arena)
{
    return has_byte_from(text, FIRST_MARK_BYTE) ? convert(text, UTF8PROC_COMPOSE, arena) : text;
}

const char *unicode_decompose(const char *text, struct arena *arena)
{
    return has_byte_from(text, 0x80) ? convert(text, UTF8PROC_DECOMPOSE, arena) : text;
}

bool unicode_equal(const char *left, const char *right)
{
    struct arena arena = {0};
    bool equal = strcmp(unicode_compose(left, &arena), unicode_compose(right, &arena)) == 0;
    arena_free(&arena);
    return equal;
}
