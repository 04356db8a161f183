/* Decimal text for doubles, in both directions, without loss. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* Appends a short decimal that reads back as exactly `value`, which must be finite. */
void number_print(struct buffer *out, double value);
void number_print_whole(struct buffer *out, uint64_t value);

/* Reads a leading decimal such as -1, .5 or 2.5e3 from NUL-terminated text and returns its length,
 * or 0. A point needs a digit after it. Overflow gives an infinity. */
size_t number_scan(const char *text, double *value);
/* Whether all of `text` is one decimal. */
bool number_parse(const char *text, double *value);
/* Whether all of `text` is digits that fit. */
bool number_parse_whole(const char *text, uint64_t *value);

/* Whether the first `length` bytes are a whole number of 2^53 or more in size, written without a
 * point or an exponent. Doubles cannot keep such numbers apart, so they are read as codes. */
bool number_is_too_long(const char *text, size_t length);

/* The double nearest to `value` written with `places` decimals; negative places round to tens. */
double number_round(double value, int places);
/* A decimal with few digits in [low, high), near the middle. */
double number_between(double low, double high);

/* lgamma, which is not safe on several threads, made so. */
double number_log_gamma(double x);

#endif
