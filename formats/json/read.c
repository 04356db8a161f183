#include "formats/json/read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

/* What is wrong with the escape at `text`, or NULL. */
static const char *escape_fault(const char *text)
{
    if (text[1] != 'u') {
        return NULL;
    }
    char digits[5] = {0};
    memcpy(digits, text + 2, strnlen(text + 2, 4));
    return strspn(digits, "0123456789abcdefABCDEF") < 4 ? "\\u needs four hexadecimal digits"
           : strcmp(digits, "0000") == 0                ? "text may not contain \\u0000"
                                                        : NULL;
}

struct scan {
    size_t at;
    size_t depth;
    bool quoted;
    bool is_ascii; /* and without escapes */
};

/* Most bytes are printable ASCII that opens and closes nothing, and are passed in a tight loop. */
static size_t skip_ordinary(const char *text, size_t at, size_t length)
{
    static const bool IS_MARK[0x80] = {
        ['"'] = true, ['\\'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    while (at < length && (signed char)text[at] >= ' ' && !IS_MARK[(unsigned char)text[at]]) {
        at++;
    }
    return at;
}

/* Stops at the first fault that cJSON lets through, and names it. */
static const char *find_fault(const char *text, size_t length, struct scan *scan)
{
    for (; scan->depth <= JSON_MAX_DEPTH &&
           (scan->at = skip_ordinary(text, scan->at, length)) < length;
         scan->at++) {
        unsigned char byte = (unsigned char)text[scan->at];
        if (byte >= 0x80) {
            scan->is_ascii = false;
            size_t bytes = text_character_bytes(text + scan->at, length - scan->at);
            if (bytes == 0) {
                return "the text is not UTF-8";
            }
            scan->at += bytes - 1;
        } else if (byte < 0x20) {
            if (scan->quoted || (byte != '\t' && byte != '\r' && byte != '\n')) {
                return "a control character must be escaped";
            }
        } else if (byte == '"') {
            scan->quoted = !scan->quoted;
        } else if (!scan->quoted) {
            scan->depth += byte == '{' || byte == '[';
            scan->depth -= (byte == '}' || byte == ']') && scan->depth > 0;
        } else if (byte == '\\') {
            scan->is_ascii = false;
            const char *fault = escape_fault(text + scan->at);
            if (fault != NULL) {
                return fault;
            }
            scan->at++;
        }
    }
    return NULL;
}

/* Set only while this thread parses, so other trees still come from malloc. */
static _Thread_local struct arena *tree_arena;

static void *allocate(size_t bytes)
{
    return tree_arena != NULL ? arena_alloc(tree_arena, bytes, 1) : malloc(bytes);
}

static void release(void *memory)
{
    free(tree_arena != NULL ? NULL : memory);
}

/* The hooks are global, so they are set before any thread starts. */
__attribute__((constructor)) static void set_hooks(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

static bool has_large_number(const cJSON *item)
{
    while (item != NULL && fabs(item->valuedouble) < 0x1p53 &&
           (item->child == NULL || !has_large_number(item->child))) {
        item = item->next;
    }
    return item != NULL;
}

/* cJSON keeps only the double. Its numbers are in the order of the text, which this moves along. */
static void keep_digits(cJSON *json, const char **text, struct arena *arena)
{
    for (cJSON *item = json->child; item != NULL; item = item->next) {
        keep_digits(item, text, arena);
    }
    if (json->type != cJSON_Number) {
        return;
    }
    const char *at = *text;
    for (bool quoted = false; quoted || strchr("-0123456789", *at) == NULL; at++) {
        quoted = quoted != (*at == '"');
        at += *at == '\\';
    }
    size_t length = strspn(at, "-+.eE0123456789");
    json->valuestring = number_is_too_long(at, length) ? arena_text(arena, at, length) : NULL;
    *text = at + length;
}

static bool has_closing_quote(const char *text)
{
    while (*text != '"' && *text != '\0') {
        text += text[0] == '\\' && text[1] != '\0' ? 2 : 1;
    }
    return *text == '"';
}

static void complain_of_syntax(const char *text, const char *stop, struct error *error)
{
    error_set(error, ERROR_BAD_JSON, "invalid JSON at byte %zu, near: %.24s",
              (size_t)(stop - text) + 1, *stop != '\0' ? stop : "a control character");
}

cJSON *json_parse_first(const char *text, size_t length, struct arena *arena, size_t *used,
                        struct error *error)
{
    const char *stop = text;
    tree_arena = arena;
    cJSON *json = cJSON_ParseWithLengthOpts(text, length + 1, &stop, false);
    tree_arena = NULL;
    *used = (size_t)(stop - text);
    struct scan scan = {.is_ascii = true};
    const char *fault = find_fault(text, *used + (json == NULL && *stop == '\\'), &scan);
    if (fault != NULL) {
        error_set(error, ERROR_BAD_JSON, "invalid JSON at byte %zu: %s", scan.at + 1, fault);
    } else if (scan.depth > JSON_MAX_DEPTH) {
        error_set(error, ERROR_LIMIT, "JSON is nested deeper than the limit of %d levels",
                  JSON_MAX_DEPTH);
    } else if (json != NULL) {
        json->valueint = json->type == cJSON_Object ? scan.is_ascii : json->valueint;
        if (has_large_number(json)) {
            keep_digits(json, &text, arena);
        }
        return json;
    } else if (*used == length || (scan.quoted && !has_closing_quote(stop))) {
        *used = length;
        error_set(error, ERROR_BAD_JSON, "invalid JSON: %s",
                  text[strspn(text, " \t\r\n")] == '\0' ? "the line is empty"
                  : scan.quoted                         ? "a string is not closed"
                                                        : "it ends too soon");
    } else {
        complain_of_syntax(text, stop, error);
    }
    return NULL;
}

cJSON *json_parse(const char *text, size_t length, struct arena *arena, struct error *error)
{
    size_t used = 0;
    cJSON *json = json_parse_first(text, length, arena, &used, error);
    used += strspn(text + used, " \t\r\n");
    if (json != NULL && used < length) {
        complain_of_syntax(text, text + used, error);
        return NULL;
    }
    return json;
}

static const char *type_name(const cJSON *json)
{
    return cJSON_IsString(json)   ? "a string"
           : cJSON_IsNumber(json) ? "a number"
           : cJSON_IsBool(json)   ? "a boolean"
           : cJSON_IsArray(json)  ? "an array"
           : cJSON_IsObject(json) ? "an object"
                                  : "null";
}

void json_complain(const cJSON *member, const char *wanted, struct error *error)
{
    if (member->string == NULL) {
        error_set(error, ERROR_BAD_REQUEST, "expected %s, not %s", wanted, type_name(member));
    } else {
        error_set(error, ERROR_BAD_REQUEST, "\"%.80s\" must be %s, not %s", member->string, wanted,
                  type_name(member));
    }
}

static bool refuse_key(const char *key, const char *const *keys, const char *const *more,
                       struct error *error)
{
    struct nearest_name nearest = {.wanted = key};
    nearest_offer(&nearest, nearest_in(keys, key));
    if (more != NULL && more[0] != NULL) {
        nearest_offer(&nearest, nearest_in(more, key));
    }
    bool has_data = text_find(keys, "data") >= 0 || (more != NULL && text_find(more, "data") >= 0);
    return FAIL(error, ERROR_BAD_REQUEST, "unknown key \"%.80s\"; the nearest is \"%s\"%s", key,
                nearest.best, has_data ? ", and a situation's fields go inside \"data\"" : "");
}

/* As cJSON_GetObjectItemCaseSensitive, but most keys are passed over without a call. */
static const cJSON *first_member(const cJSON *object, const char *key)
{
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, object) {
        if (member->string != NULL && member->string[0] == key[0] &&
            strcmp(member->string, key) == 0) {
            break;
        }
    }
    return member;
}

bool json_check_keys(const cJSON *object, const char *const *keys, const char *const *more,
                     struct error *error)
{
    if (!cJSON_IsObject(object)) {
        return JSON_WRONG_TYPE(object, "a JSON object", error);
    }
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, object) {
        const char *key = member->string;
        if (text_find(keys, key) < 0 && (more == NULL || text_find(more, key) < 0)) {
            return refuse_key(key, keys, more, error);
        }
        if (first_member(object, key) != member) {
            return FAIL(error, ERROR_BAD_REQUEST, "the key \"%s\" is given twice", key);
        }
    }
    return true;
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    const cJSON *member = first_member(object, key);
    return member != NULL && member->type != cJSON_NULL ? member : NULL;
}

bool json_read_whole(const cJSON *object, const char *key, uint64_t *value, struct error *error)
{
    const cJSON *member = json_member(object, key);
    if (member == NULL) {
        return true;
    }
    if (!cJSON_IsNumber(member)) {
        return JSON_WRONG_TYPE(member, "a whole number", error);
    }
    double number = member->valuedouble;
    if (!(number >= 0 && number < 0x1p53) || number != floor(number)) {
        return FAIL(error, ERROR_BAD_REQUEST, "\"%s\" must be a whole number from 0 to 2^53", key);
    }
    *value = (uint64_t)number;
    return true;
}

bool json_read_text(const cJSON *object, const char *key, const char **value, struct error *error)
{
    const cJSON *member = json_member(object, key);
    if (member != NULL && !cJSON_IsString(member)) {
        return JSON_WRONG_TYPE(member, "a string", error);
    }
    *value = member != NULL ? member->valuestring : *value;
    return true;
}

bool json_read_bool(const cJSON *object, const char *key, bool *value, struct error *error)
{
    const cJSON *member = json_member(object, key);
    if (member != NULL && !cJSON_IsBool(member)) {
        return JSON_WRONG_TYPE(member, "true or false", error);
    }
    *value = member != NULL ? cJSON_IsTrue(member) : *value;
    return true;
}

double reply_number(const cJSON *reply, const char *key)
{
    const cJSON *member = json_member(reply, key);
    return cJSON_IsNumber(member) ? member->valuedouble : 0;
}

const char *reply_text(const cJSON *reply, const char *key)
{
    const cJSON *member = json_member(reply, key);
    return cJSON_IsString(member) ? member->valuestring : "";
}
