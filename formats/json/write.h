/* Writes JSON straight into a buffer, on any thread. cJSON's printer is not used because it
 * changes the last digit of some doubles.
 *
 * Every call takes the member's key, or NULL for an item of an array or the outermost value. */
#ifndef FORMATS_JSON_WRITE_H
#define FORMATS_JSON_WRITE_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

struct json {
    struct buffer *out;
    bool needs_comma;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* NULL text and numbers that are not finite are written as null. A byte that is not UTF-8, as in a
 * file's name or a damaged row, becomes U+FFFD. */
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, double number);
void json_whole(struct json *json, const char *key, uint64_t whole);
void json_bool(struct json *json, const char *key, bool truth);
void json_texts(struct json *json, const char *key, char *const *texts, size_t count);
/* `text` is JSON already. */
void json_raw(struct json *json, const char *key, const char *text);
void json_copy(struct json *json, const char *key, const cJSON *value);

void json_time(struct json *json, const char *key, double seconds);

#endif
