/* The words that files use for a gap, for yes and no in any letter case, and for codes. */
#ifndef FORMATS_FILES_WORDS_H
#define FORMATS_FILES_WORDS_H

#include <stdbool.h>
#include <stdint.h>

enum truth { TRUTH_NO, TRUTH_YES, TRUTH_NEITHER };

bool word_is_missing(const char *text);
/* A gap among numbers, labels or times, though among categories it may be one of them. */
bool word_is_no_number(const char *text);
enum truth word_truth(const char *text);
/* In Unicode's form for matching, and without the spaces around it or a last full stop. */
uint64_t word_hash_folded(const char *text);

/* As 007 has, which makes it a code and not a number. */
static inline bool word_has_leading_zero(const char *text)
{
    return text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

#endif
