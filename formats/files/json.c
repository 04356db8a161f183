#include "formats/files/json.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "formats/files/roles.h"
#include "formats/files/words.h"
#include "formats/situation.h"

enum { REMEMBERED_KEYS = 256 };

void json_reader_free(struct json_reader *reader)
{
    buffer_free(&reader->text);
    cJSON_Delete(reader->json);
    for (size_t i = 0; i < reader->keys.count; i++) {
        free(reader->keys.items[i]);
    }
    free(reader->keys.items);
}

static enum input_result next_line(struct json_reader *reader, size_t *line, struct error *error)
{
    for (;;) {
        const char *text = NULL;
        size_t length = 0;
        *line = reader->input->line;
        enum input_result result = input_line(reader->input, &text, &length, error);
        if (result != INPUT_ITEM) {
            return result;
        }
        while (length > 0 &&
               (isspace((unsigned char)text[length - 1]) || text[length - 1] == ',')) {
            length--;
        }
        if (length > 0) {
            buffer_append(&reader->text, text, length);
            return INPUT_ITEM;
        }
    }
}

/* The byte `ahead` of the first one not handed out. */
static enum input_result peek(struct input *input, size_t ahead, char *byte, struct error *error)
{
    while (input->start + ahead >= input->bytes.length) {
        if (input->ended) {
            return INPUT_END;
        }
        if (!input_fill(input, error)) {
            return INPUT_ERROR;
        }
    }
    *byte = input->bytes.data[input->start + ahead];
    return INPUT_ITEM;
}

static bool ends_line(const char *text)
{
    return text[0] == '\n' || (text[0] == '\r' && text[1] != '\n' && text[1] != '\0');
}

/* Moves to the next '{', over space and the punctuation of the outer array. */
static enum input_result seek_object(struct json_reader *reader, struct error *error)
{
    struct input *input = reader->input;
    char byte = 0;
    enum input_result result = INPUT_END;
    while ((result = peek(input, 0, &byte, error)) == INPUT_ITEM && byte != '{') {
        if (byte == (reader->in_array ? ']' : '[')) {
            reader->in_array = !reader->in_array;
        } else if (!isspace((unsigned char)byte) && byte != ',') {
            error_set(error, ERROR_BAD_JSON, "expected a situation, which starts with '{'");
            return INPUT_ERROR;
        }
        input->line += ends_line(input->bytes.data + input->start);
        input->start++;
    }
    if (result == INPUT_END && reader->in_array) {
        error_set(error, ERROR_BAD_JSON, "the file ends before its array does");
        return INPUT_ERROR;
    }
    return result;
}

/* Finds where an object ends, so that a large array need not be in memory at once. */
static enum input_result next_object(struct json_reader *reader, size_t *line, struct error *error)
{
    struct input *input = reader->input;
    enum input_result result = seek_object(reader, error);
    *line = input->line;
    size_t length = 0;
    size_t depth = 0;
    bool quoted = false;
    bool escaped = false;
    char byte = 0;
    while (result == INPUT_ITEM && (length == 0 || depth > 0) &&
           (result = peek(input, length, &byte, error)) == INPUT_ITEM) {
        input->line += ends_line(input->bytes.data + input->start + length++);
        quoted = quoted != (byte == '"' && !escaped);
        escaped = byte == '\\' && !escaped;
        depth += !quoted && byte == '{';
        depth -= !quoted && byte == '}';
    }
    buffer_append(&reader->text, input->bytes.data + input->start, length);
    input->start += length;
    return result == INPUT_END && length > 0 ? INPUT_ITEM : result;
}

static struct blp_term as_category(struct blp_term value, struct arena *arena)
{
    if (value.kind != BLP_NUMBER) {
        return value;
    }
    struct buffer digits = {0};
    number_print(&digits, value.number);
    value = blp_symbol(arena_text(arena, digits.data, digits.length));
    buffer_free(&digits);
    return value;
}

/* Python writes a gap as a bare NaN, and people leave a comma after the last item. */
static void mend(struct buffer *text)
{
    struct buffer out = {0};
    bool quoted = false;
    bool escaped = false;
    for (size_t at = 0; at < text->length; at++) {
        char byte = text->data[at];
        bool gap = !quoted && strncmp(text->data + at, "NaN", 3) == 0;
        const char *rest = text->data + at + 1;
        const char *next = byte == ',' && !quoted ? rest + strspn(rest, " \t\r\n") : "";
        buffer_append(&out, gap ? "null" : *next == '}' || *next == ']' ? " " : &byte, gap ? 4 : 1);
        at += gap ? 2 : 0;
        quoted = quoted != (byte == '"' && !escaped);
        escaped = byte == '\\' && !escaped;
    }
    buffer_free(text);
    *text = out;
}

/* Puts them in lower case if need be. */
static bool check_own_keys(cJSON *object, struct error *error)
{
    if (json_check_keys(object, SITUATION_KEYS, NULL, error)) {
        return true;
    }
    for (cJSON *member = object->child; member != NULL; member = member->next) {
        for (const char *const *key = SITUATION_KEYS; member->string != NULL && *key != NULL;
             key++) {
            if (strcasecmp(member->string, *key) == 0) {
                memcpy(member->string, *key, strlen(*key));
            }
        }
    }
    return json_check_keys(object, SITUATION_KEYS, NULL, error);
}

/* A file may spell the label and the time more freely than the protocol may, so this reads the
 * member into `own` and leaves a null in its place. */
static bool take_own(struct json_reader *reader, const char *key, enum column_role role,
                     struct situation *own, struct error *error)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(reader->json, key);
    bool is_text = cJSON_IsString(member);
    if (!is_text && !(cJSON_IsNumber(member) && isfinite(member->valuedouble))) {
        return true;
    }
    struct blp_term value =
        is_text ? blp_symbol(member->valuestring) : blp_number(member->valuedouble);
    member->type = cJSON_NULL;
    return role_assign(reader->columns, role, value, NULL, own, error);
}

static bool read_situation(struct json_reader *reader, struct arena *arena,
                           struct situation *situation, struct error *error)
{
    struct situation own = situation_empty();
    if (!check_own_keys(reader->json, error) ||
        !take_own(reader, "label", ROLE_LABEL, &own, error) ||
        !take_own(reader, "time", ROLE_TIME, &own, error) ||
        !situation_from_json(reader->json, arena, situation, error)) {
        return false;
    }
    situation->label = own.label != LABEL_NONE ? own.label : situation->label;
    situation->has_time = own.has_time;
    situation->time_s = own.time_s;
    return true;
}

static void warn_of_quoted_number(struct json_reader *reader, const struct datum *field)
{
    double number = 0;
    const char *text = field->value.text;
    if (!reader->has_quoted_number && !word_has_leading_zero(text) && number_parse(text, &number)) {
        reader->has_quoted_number = true;
        warnings_add(&reader->columns->warnings,
                     "\"%.40s\" in \"%.80s\" is in quotes, so it is read as a category; drop the "
                     "quotes, or name the field in --category",
                     text, field->key);
    }
}

static bool apply_roles(struct json_reader *reader, struct arena *arena,
                        struct situation *situation, struct error *error)
{
    struct datum *data = &situation->data;
    size_t kept = 0;
    for (size_t i = 0; i < data->count; i++) {
        struct datum item = data->items[i];
        enum column_role role = columns_role(reader->columns, item.key);
        if (reader->keys.count < REMEMBERED_KEYS) {
            VEC_PUSH(&reader->keys, mem_text(item.key));
        }
        /* Beside the situation's own label, a field that is called "label" is only a field. */
        if (role == ROLE_LABEL && !reader->columns->label_given && situation->label != LABEL_NONE) {
            role = ROLE_FIELD;
        }
        bool is_text = item.kind == DATUM_VALUE && item.value.kind == BLP_SYMBOL;
        if (is_text && word_is_missing(item.value.text)) {
            continue;
        }
        if (is_text && role == ROLE_FIELD) {
            warn_of_quoted_number(reader, &item);
        }
        if (role == ROLE_CATEGORY && item.kind == DATUM_VALUE) {
            item.value = as_category(item.value, arena);
        }
        if (role == ROLE_FIELD || role == ROLE_CATEGORY) {
            data->items[kept++] = item;
        } else if (role != ROLE_IGNORED && item.kind != DATUM_VALUE) {
            return FAIL(error, ERROR_BAD_REQUEST, "data: %s must be a single value", item.key);
        } else if (role != ROLE_IGNORED &&
                   !role_assign(reader->columns, role, item.value, arena, situation, error)) {
            return FAIL_AT(error, "data: %s", item.key);
        }
    }
    data->count = kept;
    return true;
}

/* Fields may appear late, so only the end of the file shows that a named one never did. */
static bool check_columns(struct json_reader *reader, struct error *error)
{
    for (const char *const *key = SITUATION_KEYS; *key != NULL; key++) {
        columns_role(reader->columns, *key);
    }
    VEC_PUSH(&reader->keys, NULL);
    return columns_check(reader->columns, reader->columns->label_given,
                         (const char *const *)reader->keys.items, error);
}

enum input_result json_reader_next(struct json_reader *reader, struct arena *arena,
                                   struct situation *situation, size_t *line, struct error *error)
{
    buffer_truncate(&reader->text, 0);
    enum input_result result = (reader->one_a_line ? next_line : next_object)(reader, line, error);
    if (result == INPUT_END) {
        *line = 0;
        return check_columns(reader, error) ? INPUT_END : INPUT_ERROR;
    }
    if (result == INPUT_ERROR) {
        return result;
    }
    cJSON_Delete(reader->json);
    reader->json = json_parse(reader->text.data, reader->text.length, error);
    if (reader->json == NULL) {
        mend(&reader->text);
        reader->json = json_parse(reader->text.data, reader->text.length, error);
    }
    bool good = reader->json != NULL && read_situation(reader, arena, situation, error) &&
                apply_roles(reader, arena, situation, error);
    return good ? INPUT_ITEM : INPUT_ERROR;
}
