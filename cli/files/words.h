/* The words that files use for a gap, and for yes and no, in any letter case. */
#ifndef CLI_FILES_WORDS_H
#define CLI_FILES_WORDS_H

#include <stdbool.h>

enum truth { TRUTH_NO, TRUTH_YES, TRUTH_NEITHER };

bool word_is_missing(const char *text);
/* A gap among numbers, labels or times, though among categories it may be one of them. */
bool word_is_no_number(const char *text);
enum truth word_truth(const char *text);

#endif
