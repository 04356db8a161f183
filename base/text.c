#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <utf8proc.h>

enum { COMPARED_BYTES = 96 };

static size_t decode(const char *text, size_t length, uint32_t *point)
{
    utf8proc_ssize_t bytes =
        utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)length, (int32_t *)point);
    return bytes > 0 ? (size_t)bytes : 0;
}

size_t text_character_bytes(const char *text, size_t length)
{
    uint32_t unused = 0;
    return decode(text, length, &unused);
}

size_t text_decode(const char *text, uint32_t *point)
{
    return decode(text, strnlen(text, 4) + (text[0] == '\0'), point);
}

static size_t ascii_bytes(const char *text, size_t length)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        if ((word & 0x8080808080808080U) != 0) {
            break;
        }
    }
    while (at < length && (unsigned char)text[at] < 0x80) {
        at++;
    }
    return at;
}

size_t text_valid_bytes(const char *text, size_t length)
{
    size_t at = ascii_bytes(text, length);
    for (size_t bytes; at < length && (bytes = text_character_bytes(text + at, length - at)) > 0;) {
        at += bytes + ascii_bytes(text + at + bytes, length - at - bytes);
    }
    return at;
}

size_t text_characters(const char *text, size_t length)
{
    size_t characters = 0;
    for (size_t i = 0; i < length; i++) {
        characters += ((unsigned char)text[i] & 0xc0) != 0x80;
    }
    return characters;
}

size_t text_bom_bytes(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool text_turns_direction(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return bytes[0] == 0xe2 && ((bytes[1] == 0x80 && bytes[2] >= 0xaa && bytes[2] <= 0xae) ||
                                (bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9));
}

void text_make_printable(char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at < length;) {
        size_t bytes = text_character_bytes(text + at, length - at);
        unsigned char lead = (unsigned char)text[at];
        bool upper_control = bytes == 2 && lead == 0xc2 && (unsigned char)text[at + 1] < 0xa0;
        if (bytes == 0 || iscntrl(lead) || upper_control || text_turns_direction(text + at)) {
            text[at] = '?';
            bytes = 1;
        }
        at += bytes;
    }
}

int text_find(const char *const *names, const char *name)
{
    for (int i = 0; names[i] != NULL; i++) {
        if (names[i][0] == name[0] && strcmp(names[i], name) == 0) {
            return i;
        }
    }
    return -1;
}

int text_compare(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Insertions, deletions, substitutions and swaps of neighbours, keeping three rows of the table. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t from_length = strnlen(from, COMPARED_BYTES);
    size_t to_length = strnlen(to, COMPARED_BYTES);
    size_t rows[3][COMPARED_BYTES + 1] = {{0}};
    for (size_t i = 0; i <= from_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= to_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)from[i - 1]) == tolower((unsigned char)to[j - 1]);
            size_t gap = 1 + (above[j] < row[j - 1] ? above[j] : row[j - 1]);
            row[j] = above[j - 1] + !same;
            row[j] = gap < row[j] ? gap : row[j];
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                size_t swap = rows[(i + 1) % 3][j - 2] + 1;
                row[j] = swap < row[j] ? swap : row[j];
            }
        }
    }
    return rows[from_length % 3][to_length];
}

void nearest_offer(struct nearest_name *nearest, const char *name)
{
    size_t distance = edit_distance(nearest->wanted, name);
    if (nearest->best == NULL || distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

const char *nearest_in(const char *const *names, const char *wanted)
{
    struct nearest_name nearest = {.wanted = wanted};
    for (size_t i = 0; names[i] != NULL; i++) {
        nearest_offer(&nearest, names[i]);
    }
    return nearest.best;
}
