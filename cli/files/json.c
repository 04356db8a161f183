#include "cli/files/json.h"

#include <ctype.h>

#include "base/number.h"
#include "daemon/json/situation.h"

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
        while (length > 0 && isspace((unsigned char)text[length - 1])) {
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
        input->line += byte == '\n';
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
        length++;
        input->line += byte == '\n';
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
        if (role == ROLE_CATEGORY && item.kind == DATUM_VALUE) {
            item.value = as_category(item.value, arena);
        }
        if (role == ROLE_FIELD || role == ROLE_CATEGORY) {
            data->items[kept++] = item;
        } else if (role != ROLE_IGNORED && item.kind != DATUM_VALUE) {
            return FAIL(error, ERROR_BAD_REQUEST, "data: %s must be a single value", item.key);
        } else if (role != ROLE_IGNORED &&
                   !columns_assign(reader->columns, role, item.value, arena, situation, error)) {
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
    bool good = reader->json != NULL &&
                json_check_keys(reader->json, SITUATION_KEYS, NULL, error) &&
                situation_from_json(reader->json, arena, situation, error) &&
                apply_roles(reader, arena, situation, error);
    return good ? INPUT_ITEM : INPUT_ERROR;
}
