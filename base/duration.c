#include "base/duration.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

/* The first PRINTED are those that blpd writes. */
enum { PRINTED = 4 };
static const struct {
    const char *name;
    double seconds;
} UNITS[] = {{"d", 86400},  {"h", 3600}, {"min", 60},  {"s", 1},
             {"w", 604800}, {"m", 60},   {"ms", 0.001}};

bool duration_parse(const char *text, double *seconds)
{
    size_t length = number_scan(text, seconds);
    for (size_t i = 0; length > 0 && i < COUNT_OF(UNITS); i++) {
        if (strcmp(text + length, UNITS[i].name) == 0) {
            *seconds *= UNITS[i].seconds;
            return *seconds >= 0 && isfinite(*seconds);
        }
    }
    return false;
}

void duration_print(struct buffer *out, double seconds)
{
    size_t unit = 0;
    while (unit + 1 < PRINTED && fmod(seconds, UNITS[unit].seconds) != 0) {
        unit++;
    }
    number_print(out, seconds / UNITS[unit].seconds);
    buffer_puts(out, UNITS[unit].name);
}

void duration_describe(struct buffer *out, double seconds)
{
    size_t unit = 0;
    while (unit + 1 < PRINTED && fabs(seconds) < 2 * UNITS[unit].seconds &&
           fabs(seconds) != UNITS[unit].seconds) {
        unit++;
    }
    double count = seconds / UNITS[unit].seconds;
    number_print(out, number_round(count, fabs(count) < 1 ? 3 : fabs(count) < 10));
    buffer_printf(out, " %s", UNITS[unit].name);
}
