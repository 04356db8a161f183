/* Unicode has several encodings of one accent. Text is kept in the composed one, NFC. */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include <stdbool.h>

#include "base/arena.h"

/* Each gives the text itself if that does not change, and otherwise a copy in `arena`. Text that is
 * not UTF-8, or has more marks in a row than any language, does not change. */
const char *unicode_compose(const char *text, struct arena *arena);
const char *unicode_decompose(const char *text, struct arena *arena);

/* Whether they compose to the same. */
bool unicode_equal(const char *left, const char *right);

#endif
