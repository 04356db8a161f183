/* ISO 8601 times, as seconds since 1970 in UTC. */
#ifndef BASE_TIMESTAMP_H
#define BASE_TIMESTAMP_H

#include <stdbool.h>
#include <time.h>

#include "base/buffer.h"

/* 2026-03-01, perhaps with T or a space, 08:15[:00][.5] and Z or an offset; or the same without
 * dashes and colons. No zone means UTC. */
bool timestamp_parse(const char *text, double *seconds);
/* Reads a decimal mark and its digits, if they start the text, and returns the rest. */
const char *timestamp_fraction(const char *text, double *fraction);
/* From what strptime fills in. False if there is no such day or offset. */
bool timestamp_from_parts(struct tm parts, double fraction_s, double *seconds);
/* A count since 1970 is of seconds, or from this on of milli-, micro- or nanoseconds: so many
 * seconds would be in the year 5138. */
static const double TIMESTAMP_LEAST_MS = 1e11;

static inline double timestamp_of_count(double count)
{
    double per_second = count >= 1e17 ? 1e9 : count >= 1e14 ? 1e6 : 1e3;
    return count < TIMESTAMP_LEAST_MS ? count : count / per_second;
}

/* No later than that year, or its count would be read back as milliseconds. */
static inline double timestamp_capped(double seconds)
{
    return seconds < TIMESTAMP_LEAST_MS ? seconds : TIMESTAMP_LEAST_MS - 1;
}

/* To the millisecond. */
void timestamp_print(struct buffer *out, double seconds);

/* What a time says of its zone. */
struct written_zone {
    enum {
        ZONE_NONE,
        ZONE_LOCAL,
        ZONE_OFFSET
    } kind; /* a number; a clock's time alone; or with Z or an offset */
    int offset_s;
};

/* For a time in any form, by how it ends. */
struct written_zone timestamp_zone(const char *text);

/* As timestamp_print, but in that zone. */
void timestamp_print_in(struct buffer *out, double seconds, struct written_zone zone);

#endif
