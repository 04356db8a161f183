/* Lengths of time as people write them: 90s, 10min, 6h, 7d. */
#ifndef BASE_DURATION_H
#define BASE_DURATION_H

#include "base/buffer.h"
#include <stdbool.h>

/* A number from 0 up, and then ms, s, m or min, h, d or w. */
bool duration_parse(const char *text, double *seconds);

/* In the largest unit that makes it whole, so that it reads back exactly. */
void duration_print(struct buffer *out, double seconds);

/* To two digits, for a sentence. */
void duration_describe(struct buffer *out, double seconds);

#endif
