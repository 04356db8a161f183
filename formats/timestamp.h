/* ISO 8601 times, as seconds since 1970 in UTC. */
#ifndef FORMATS_TIMESTAMP_H
#define FORMATS_TIMESTAMP_H

#include <stdbool.h>
#include <time.h>

#include "base/buffer.h"
#include "formats/json/write.h"

/* 2026-03-01, perhaps with T or a space, 08:15[:00][.5] and Z or an offset; or the same without
 * dashes and colons. No zone means UTC. */
bool timestamp_parse(const char *text, double *seconds);
/* Reads a decimal mark and its digits, if they start the text, and returns the rest. */
const char *timestamp_fraction(const char *text, double *fraction);
/* From what strptime fills in. False if there is no such day or offset. */
bool timestamp_from_parts(struct tm parts, double fraction_s, double *seconds);
/* To the millisecond. */
void timestamp_print(struct buffer *out, double seconds);

void json_time(struct json *json, const char *key, double seconds);

#endif
