#include "formats/json/quick.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/json/read.h"

/* cJSON reads no more of a number than this. */
enum { LONGEST_NUMBER_BYTES = 63 };
enum { NODES_AT_ONCE = 32 };

/* It reads a copy of the text, so that strings can be ended in place. Each function takes the
 * position to read from and returns the one after what it read, or NULL to give up. The NUL at the
 * end matches nothing, so no step passes it. */
struct reader {
    const char *end;
    struct arena *arena;
    cJSON *spare;
    size_t spare_count;
    bool is_ascii;
};

static cJSON *new_node(struct reader *reader)
{
    if (reader->spare_count == 0) {
        reader->spare = arena_alloc(reader->arena, NODES_AT_ONCE, sizeof(cJSON));
        reader->spare_count = NODES_AT_ONCE;
    }
    reader->spare_count--;
    return reader->spare++;
}

static char *skip_space(char *at)
{
    while (*at <= ' ' && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')) {
        at++;
    }
    return at;
}

static char *read_string(struct reader *reader, char *at, char **text)
{
    if (*at != '"') {
        return NULL;
    }
    *text = ++at;
    for (unsigned char byte; (byte = (unsigned char)*at) != '"';) {
        size_t bytes = 1;
        if (byte >= 0x80) {
            reader->is_ascii = false;
            bytes = text_character_bytes(at, (size_t)(reader->end - at));
        }
        if (byte < 0x20 || byte == '\\' || bytes == 0) {
            return NULL;
        }
        at += bytes;
    }
    *at = '\0';
    return at + 1;
}

static char *read_number(const struct reader *reader, char *at, cJSON *node)
{
    char first = at[*at == '-'];
    size_t length = first >= '0' && first <= '9' ? number_scan(at, &node->valuedouble) : 0;
    node->type = cJSON_Number;
    if (fabs(node->valuedouble) >= 0x1p53 && number_is_too_long(at, length)) {
        node->valuestring = arena_text(reader->arena, at, length);
    }
    return length > 0 && length <= LONGEST_NUMBER_BYTES ? at + length : NULL;
}

static char *read_word(char *at, const char *word, int type, cJSON *node)
{
    node->type = type;
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static char *read_key(struct reader *reader, char *at, cJSON *node)
{
    at = read_string(reader, at, &node->string);
    at = at != NULL ? skip_space(at) : NULL;
    return at != NULL && *at == ':' ? skip_space(at + 1) : NULL;
}

static char *read_value(struct reader *reader, char *at, cJSON *node, int depth);

static char *read_members(struct reader *reader, char *at, cJSON *parent, int depth)
{
    bool keyed = *at == '{';
    char closer = keyed ? '}' : ']';
    parent->type = keyed ? cJSON_Object : cJSON_Array;
    at = skip_space(at + 1);
    if (*at == closer) {
        return at + 1;
    }
    for (cJSON *last = NULL;; at = skip_space(at + 1)) {
        cJSON *node = new_node(reader);
        *(last != NULL ? &last->next : &parent->child) = node;
        node->prev = last;
        last = node;
        at = keyed ? read_key(reader, at, node) : at;
        at = at != NULL ? read_value(reader, at, node, depth) : NULL;
        if (at == NULL) {
            return NULL;
        }
        at = skip_space(at);
        if (*at != ',') {
            parent->child->prev = last;
            return *at == closer ? at + 1 : NULL;
        }
    }
}

/* `depth` counts the objects and arrays around the value, and bounds the recursion. */
static char *read_value(struct reader *reader, char *at, cJSON *node, int depth)
{
    switch (*at) {
    case '"':
        node->type = cJSON_String;
        return read_string(reader, at, &node->valuestring);
    case '{':
    case '[':
        return depth < JSON_MAX_DEPTH ? read_members(reader, at, node, depth + 1) : NULL;
    case 't':
        return read_word(at, "true", cJSON_True, node);
    case 'f':
        return read_word(at, "false", cJSON_False, node);
    case 'n':
        return read_word(at, "null", cJSON_NULL, node);
    default:
        return read_number(reader, at, node);
    }
}

cJSON *json_parse_quickly(const char *text, size_t length, struct arena *arena)
{
    char *copy = arena_text(arena, text, length);
    struct reader reader = {.end = copy + length, .arena = arena, .is_ascii = true};
    cJSON *root = new_node(&reader);
    char *at = read_value(&reader, skip_space(copy), root, 0);
    root->valueint = reader.is_ascii;
    return at != NULL && skip_space(at) == reader.end ? root : NULL;
}
