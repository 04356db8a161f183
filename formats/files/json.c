#include "formats/files/json.h"

#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "formats/files/roles.h"
#include "formats/files/words.h"
#include "formats/situation.h"

#define SPACE " \t\r\n"

/* cJSON stops at the start of a word, such as false, that the end of a chunk cuts short. */
enum { REMEMBERED_KEYS = 256, LONGEST_WORD = 8 };

void json_reader_free(struct json_reader *reader)
{
    buffer_free(&reader->text);
    for (size_t i = 0; i < reader->keys.count; i++) {
        free(reader->keys.items[i]);
    }
    free(reader->keys.items);
}

/* Python writes a gap as a bare NaN, and people leave a comma after the last item. cJSON takes
 * neither, so the text from `start` on is rewritten when it fails. */
static void mend(struct buffer *text, size_t start)
{
    char *copy = mem_text(text->data + start);
    bool quoted = false;
    buffer_truncate(text, start);
    for (const char *at = copy; *at != '\0';) {
        bool gap = !quoted && strncmp(at, "NaN", 3) == 0;
        const char *next = *at == ',' && !quoted ? at + 1 + strspn(at + 1, SPACE) : "";
        size_t length = gap ? 3 : at[0] == '\\' && at[1] != '\0' ? 2 : 1;
        buffer_append(text, gap ? "null" : *next == '}' || *next == ']' ? " " : at, length + gap);
        quoted = quoted != (*at == '"');
        at += length;
    }
    free(copy);
}

static enum input_result next_line(struct json_reader *reader, struct arena *arena, size_t *line,
                                   struct error *error)
{
    const char *text = NULL;
    size_t length = 0;
    while (length == 0) {
        *line = reader->input->line;
        enum input_result result = input_line(reader->input, &text, &length, error);
        if (result != INPUT_ITEM) {
            return result;
        }
        while (length > 0 && strchr(SPACE ",", text[length - 1]) != NULL) {
            length--;
        }
    }
    struct buffer *copy = &reader->text;
    buffer_truncate(copy, 0);
    buffer_append(copy, text, length);
    if ((reader->json = json_parse(copy->data, copy->length, arena, error)) == NULL) {
        mend(copy, 0);
        reader->json = json_parse(copy->data, copy->length, arena, error);
    }
    return reader->json != NULL ? INPUT_ITEM : INPUT_ERROR;
}

/* Moves to the next '{', over space and the punctuation of the outer array. */
static enum input_result seek_object(struct json_reader *reader, struct error *error)
{
    struct input *input = reader->input;
    for (;;) {
        input_skip(input, strspn(input->bytes.data + input->start, SPACE ","));
        char byte = input->bytes.data[input->start];
        if (byte == '{') {
            return INPUT_ITEM;
        }
        if (byte == (reader->in_array ? ']' : '[')) {
            reader->in_array = !reader->in_array;
            input_skip(input, 1);
        } else if (byte != '\0' || input->ended) {
            error_set(error, ERROR_BAD_JSON, "%s",
                      byte != '\0' ? "expected a situation, which starts with '{'"
                                   : "the file ends before its array does");
            return byte != '\0' || reader->in_array ? INPUT_ERROR : INPUT_END;
        } else if (!input_fill(input, error)) {
            return INPUT_ERROR;
        }
    }
}

/* Parses one object from what has been read, and reads on if that ends too soon. So a large array
 * need not be in memory at once. */
static enum input_result next_object(struct json_reader *reader, struct arena *arena, size_t *line,
                                     struct error *error)
{
    struct input *input = reader->input;
    enum input_result result = seek_object(reader, error);
    *line = input->line;
    for (bool mended = false; result == INPUT_ITEM; mended = !mended) {
        size_t available = input->bytes.length - input->start;
        size_t used = 0;
        arena_reset(arena);
        reader->json =
            json_parse_first(input->bytes.data + input->start, available, arena, &used, error);
        if (reader->json != NULL) {
            input_skip(input, used);
            break;
        }
        if (!mended) {
            mend(&input->bytes, input->start);
        } else if (input->ended || available - used > LONGEST_WORD) {
            result = INPUT_ERROR;
        } else if (!input_fill(input, error)) {
            input_skip(input, error->code != ERROR_LIMIT ? available : 0);
            *line = input->line;
            result = INPUT_ERROR;
        }
    }
    return result;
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
                     "\"%.40s\" in \"%.80s\" is in quotes, so it is a category unless the field "
                     "has had numbers; drop the quotes, or name the field in --category",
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
        if (is_text && role == ROLE_FIELD &&
            !number_is_too_long(item.value.text, strlen(item.value.text))) {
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
    enum input_result result =
        (reader->one_a_line ? next_line : next_object)(reader, arena, line, error);
    if (result == INPUT_END) {
        *line = 0;
        return check_columns(reader, error) ? INPUT_END : INPUT_ERROR;
    }
    bool good = result == INPUT_ITEM && read_situation(reader, arena, situation, error) &&
                apply_roles(reader, arena, situation, error);
    return good ? INPUT_ITEM : INPUT_ERROR;
}
