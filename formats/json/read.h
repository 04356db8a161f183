/* cJSON, made strict. cJSON keeps a global error, so only one thread may parse. */
#ifndef FORMATS_JSON_READ_H
#define FORMATS_JSON_READ_H

#include <cjson/cJSON.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum { JSON_MAX_DEPTH = 32 };

/* `text[length]` must be NUL. Refuses what cJSON would let through or misread: broken UTF-8, NULs,
 * bad escapes, trailing text and deep nesting. The tree lives in `arena`, and must not be given to
 * cJSON_Delete. A whole number that a double cannot hold has its digits in `valuestring`. */
cJSON *json_parse(const char *text, size_t length, struct arena *arena, struct error *error);
/* The same for a value that more text may follow. `used` gets how far it read, even on failure. */
cJSON *json_parse_first(const char *text, size_t length, struct arena *arena, size_t *used,
                        struct error *error);

/* Whether json_parse gave this object and met only ASCII in it. */
static inline bool json_is_ascii(const cJSON *object)
{
    return object->valueint != 0;
}

/* Checks that `object` is one, and that each key is given once and is in one of the lists, which
 * end in NULL. `more` may be NULL. */
bool json_check_keys(const cJSON *object, const char *const *keys, const char *const *more,
                     struct error *error);

/* NULL if the member is absent or null. */
const cJSON *json_member(const cJSON *object, const char *key);

/* These leave `value` alone if the member is absent or null. */
bool json_read_whole(const cJSON *object, const char *key, uint64_t *value, struct error *error);
bool json_read_text(const cJSON *object, const char *key, const char **value, struct error *error);
bool json_read_bool(const cJSON *object, const char *key, bool *value, struct error *error);

/* Says that a member must be `wanted`, and what it is instead. */
void json_complain(const cJSON *member, const char *wanted, struct error *error);
#define JSON_WRONG_TYPE(member, wanted, error) (json_complain(member, wanted, error), false)

/* A reply's members, or 0 and "" where they are missing. */
double reply_number(const cJSON *reply, const char *key);
const char *reply_text(const cJSON *reply, const char *key);

#endif
