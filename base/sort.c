#include "base/sort.h"

#include <stdbool.h>

#include "base/memory.h"

enum { DIGITS = 4, RADIX = 256, FEW_ITEMS = 40 };

static void insertion_sort(uint64_t *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        uint64_t item = items[next];
        size_t at = next;
        for (; at > 0 && items[at - 1] >> 32 > item >> 32; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

static size_t digit_of(uint64_t item, size_t digit)
{
    return item >> (32 + 8 * digit) & (RADIX - 1);
}

void sort_by_upper_half(uint64_t *items, size_t count)
{
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count);
        return;
    }
    size_t starts[DIGITS][RADIX] = {{0}};
    for (size_t i = 0; i < count; i++) {
        for (size_t digit = 0; digit < DIGITS; digit++) {
            starts[digit][digit_of(items[i], digit)]++;
        }
    }
    /* An even number of passes ends where it began. */
    uint64_t *arrays[2] = {items, mem_alloc(count, sizeof *items)};
    for (size_t digit = 0; digit < DIGITS; digit++) {
        for (size_t value = 0, start = 0; value < RADIX; value++) {
            start += starts[digit][value];
            starts[digit][value] = start - starts[digit][value];
        }
        for (size_t i = 0; i < count; i++) {
            uint64_t item = arrays[digit % 2][i];
            arrays[1 - digit % 2][starts[digit][digit_of(item, digit)]++] = item;
        }
    }
    free(arrays[1]);
}

static int compare_doubles(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

/* By radix on the upper half of their bits, and then within any run that this leaves unsorted. */
void sort_doubles(double *values, size_t count)
{
    uint64_t *items = mem_alloc(count, sizeof *items);
    double *unsorted = mem_alloc(count, sizeof *unsorted);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        unsorted[i] = values[i];
        memcpy(&bits, &values[i], sizeof bits);
        items[i] = (uint64_t)sort_key_of_bits((uint32_t)(bits >> 32)) << 32 | i;
    }
    sort_by_upper_half(items, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool ascends = true;
        for (; end < count && items[end] >> 32 == items[first] >> 32; end++) {
            values[end] = unsorted[(uint32_t)items[end]];
            ascends = ascends && (end == first || values[end - 1] <= values[end]);
        }
        if (!ascends) {
            mem_sort(values + first, end - first, sizeof *values, compare_doubles);
        }
    }
    free(unsorted);
    free(items);
}
