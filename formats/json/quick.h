/* A one-pass reader for ordinary JSON, which builds cJSON's tree without a malloc for each node. */
#ifndef FORMATS_JSON_QUICK_H
#define FORMATS_JSON_QUICK_H

#include <cjson/cJSON.h>

#include "base/arena.h"

/* The tree that json_parse would give, less its numbers' `valueint`. It lives in `arena`, and must
 * not be given to cJSON_Delete. NULL for a text that has a fault or an escape: json_parse has the
 * last word on those, and the messages. */
cJSON *json_parse_quickly(const char *text, size_t length, struct arena *arena);

#endif
