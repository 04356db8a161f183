/* ISO 8601 times, as seconds since 1970 in UTC. */
#ifndef FORMATS_TIMESTAMP_H
#define FORMATS_TIMESTAMP_H

#include <stdbool.h>

#include "base/buffer.h"
#include "formats/json/write.h"

/* 2026-03-01, perhaps with T or a space, 08:15[:00[.5]] and Z or an offset. No zone means UTC. */
bool timestamp_parse(const char *text, double *seconds);
/* To the millisecond. */
void timestamp_print(struct buffer *out, double seconds);

void json_time(struct json *json, const char *key, double seconds);

#endif
