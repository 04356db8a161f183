/* Radix sorts, for the arrays that are sorted most often. They are stable. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Turns a sign and a magnitude into a whole number that is ordered as they are. */
static inline uint32_t sort_key_of_bits(uint32_t bits)
{
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

/* A whole number that is ordered as the value is. -0 comes just before 0. */
static inline uint32_t sort_key_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return sort_key_of_bits(bits);
}

/* Ascending by the upper 32 bits. The lower are the caller's, for a value or a position. */
void sort_by_upper_half(uint64_t *items, size_t count);
/* Ascending. None may be NaN. */
void sort_doubles(double *values, size_t count);

#endif
