/* UTF-8, lists of names, and suggestions for misspelt ones. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes in the well-formed character that starts `text`, or 0. `length` is at least 1. */
size_t text_character_bytes(const char *text, size_t length);
/* The same for terminated text, and also gives the character's code point. */
size_t text_decode(const char *text, uint32_t *point);
/* The length of the longest well-formed prefix. */
size_t text_valid_bytes(const char *text, size_t length);
/* Characters in the first `length` bytes. */
size_t text_characters(const char *text, size_t length);
/* 3 when the text starts with a byte-order mark, else 0. */
size_t text_bom_bytes(const char *text, size_t length);
/* Whether it starts with U+202A to U+202E or U+2066 to U+2069, which reorder the rest of a line. */
bool text_turns_direction(const char *text);
/* Replaces control characters and malformed bytes by '?'. */
void text_make_printable(char *text);

/* The position of `name` in a list that ends in NULL, or -1. */
int text_find(const char *const *names, const char *name);
/* For sorting arrays of `char *`. */
int text_compare(const void *left, const void *right);

/* Finds the nearest of the names offered to it, by edit distance, ignoring case. Set `wanted` and
 * zero the rest. */
struct nearest_name {
    const char *wanted;
    const char *best; /* NULL until a name is offered */
    size_t distance;
};

void nearest_offer(struct nearest_name *nearest, const char *name);
/* The nearest in a list that has at least one name and ends in NULL. */
const char *nearest_in(const char *const *names, const char *wanted);

#endif
