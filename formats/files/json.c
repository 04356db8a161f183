#include "formats/files/json.h"

#include "formats/json/quick.h"
#include "formats/json/read.h"

#define SPACE " \t\r\n"

/* cJSON stops at the start of a word, such as false, that the end of a chunk cuts short. */
enum { LONGEST_WORD = 8 };

void json_reader_free(struct json_reader *reader)
{
    buffer_free(&reader->text);
    record_reader_free(&reader->records);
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

cJSON *json_parse_leniently(struct buffer *text, struct arena *arena, struct error *error)
{
    cJSON *json = json_parse_quickly(text->data, text->length, arena);
    json = json != NULL ? json : json_parse(text->data, text->length, arena, error);
    if (json == NULL && strlen(text->data) == text->length) {
        mend(text, 0);
        json = json_parse(text->data, text->length, arena, error);
    }
    return json;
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
    reader->json = json_parse_leniently(copy, arena, error);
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
                      byte != '\0' ? "expected a record, which starts with '{'"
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

enum input_result json_reader_next(struct json_reader *reader, struct arena *arena,
                                   struct situation *situation, size_t *line, struct error *error)
{
    enum input_result result =
        (reader->one_a_line ? next_line : next_object)(reader, arena, line, error);
    if (result == INPUT_END) {
        *line = 0;
        return record_check_columns(&reader->records, error) ? INPUT_END : INPUT_ERROR;
    }
    bool good = result == INPUT_ITEM &&
                record_read(&reader->records, reader->json, arena, situation, error);
    return good ? INPUT_ITEM : INPUT_ERROR;
}
