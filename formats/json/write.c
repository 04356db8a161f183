#include "formats/json/write.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "base/timestamp.h"

/* Writes one character that is not plain ASCII, and returns what follows it. */
static const char *put_special(struct buffer *out, const char *text)
{
    enum { LONGEST_CHARACTER_BYTES = 4 };
    if (*text == '"' || *text == '\\' || *text == '\n') {
        buffer_append(out, (char[]){'\\', (char)(*text == '\n' ? 'n' : *text)}, 2);
        return text + 1;
    }
    if ((unsigned char)*text < 0x20) {
        buffer_printf(out, "\\u%04x", (unsigned)*text);
        return text + 1;
    }
    size_t bytes = text_character_bytes(text, strnlen(text, LONGEST_CHARACTER_BYTES));
    if (bytes == 0) {
        buffer_puts(out, "\xef\xbf\xbd");
        return text + 1;
    }
    buffer_append(out, text, bytes);
    return text + bytes;
}

static void put_string(struct buffer *out, const char *text)
{
    buffer_put(out, '"');
    while (*text != '\0') {
        size_t plain = 0;
        while ((signed char)text[plain] >= 0x20 && text[plain] != '"' && text[plain] != '\\') {
            plain++;
        }
        buffer_append(out, text, plain);
        text = text[plain] != '\0' ? put_special(out, text + plain) : text + plain;
    }
    buffer_put(out, '"');
}

static struct buffer *begin_value(struct json *json, const char *key)
{
    if (json->needs_comma) {
        buffer_put(json->out, ',');
    }
    if (key != NULL) {
        put_string(json->out, key);
        buffer_put(json->out, ':');
    }
    json->needs_comma = true;
    return json->out;
}

void json_begin_object(struct json *json, const char *key)
{
    buffer_put(begin_value(json, key), '{');
    json->needs_comma = false;
}

void json_end_object(struct json *json)
{
    buffer_put(json->out, '}');
    json->needs_comma = true;
}

void json_begin_array(struct json *json, const char *key)
{
    buffer_put(begin_value(json, key), '[');
    json->needs_comma = false;
}

void json_end_array(struct json *json)
{
    buffer_put(json->out, ']');
    json->needs_comma = true;
}

void json_raw(struct json *json, const char *key, const char *text)
{
    buffer_puts(begin_value(json, key), text);
}

void json_text(struct json *json, const char *key, const char *text)
{
    if (text == NULL) {
        json_raw(json, key, "null");
    } else {
        put_string(begin_value(json, key), text);
    }
}

void json_number(struct json *json, const char *key, double number)
{
    if (isfinite(number)) {
        number_print(begin_value(json, key), number);
    } else {
        json_raw(json, key, "null");
    }
}

void json_whole(struct json *json, const char *key, uint64_t whole)
{
    number_print_whole(begin_value(json, key), whole);
}

void json_bool(struct json *json, const char *key, bool truth)
{
    json_raw(json, key, truth ? "true" : "false");
}

void json_texts(struct json *json, const char *key, char *const *texts, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_text(json, NULL, texts[i]);
    }
    json_end_array(json);
}

void json_copy(struct json *json, const char *key, const cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        json_number(json, key, value->valuedouble);
    } else if (cJSON_IsBool(value)) {
        json_bool(json, key, cJSON_IsTrue(value));
    } else if (!cJSON_IsArray(value) && !cJSON_IsObject(value)) {
        json_text(json, key, cJSON_GetStringValue(value));
    } else {
        bool array = cJSON_IsArray(value);
        (array ? json_begin_array : json_begin_object)(json, key);
        const cJSON *item = NULL;
        cJSON_ArrayForEach(item, value) {
            json_copy(json, item->string, item);
        }
        (array ? json_end_array : json_end_object)(json);
    }
}

void json_time(struct json *json, const char *key, double seconds)
{
    struct buffer text = {0};
    timestamp_print(&text, seconds);
    json_text(json, key, text.data);
    buffer_free(&text);
}
