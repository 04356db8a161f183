#include "cli/files/csv.h"

#include <csv.h>

#include "base/text.h"
#include "daemon/json/situation.h"

struct csv_column {
    char *name;
    size_t position;
    enum column_role role;
};

struct csv_reader {
    struct input *input;
    struct columns *columns;
    struct csv_parser parser;
    VEC(struct csv_column) header; /* sorted by name, as a situation's fields are */

    /* The row being read. */
    struct buffer text; /* its cells, each terminated */
    VEC(size_t) starts;
    bool in_parser; /* it has a quote */
    bool complete;
};

static void on_cell(void *bytes, size_t length, void *context)
{
    struct csv_reader *reader = context;
    VEC_PUSH(&reader->starts, reader->text.length);
    buffer_append(&reader->text, bytes, length);
    buffer_put(&reader->text, '\0');
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    struct csv_reader *reader = context;
    reader->in_parser = false;
    reader->complete = reader->text.length > reader->starts.count;
    if (!reader->complete) { /* spreadsheets save an empty row as bare commas */
        buffer_truncate(&reader->text, 0);
        reader->starts.count = 0;
    }
}

/* Most rows have no quotes, and cutting them at the commas is several times faster than the parser.
 */
static void split(struct csv_reader *reader, const char *line, size_t length)
{
    buffer_append(&reader->text, line, length);
    char *text = reader->text.data;
    for (size_t start = 0, end = 0; start <= length; start = end + 1) {
        for (end = start; end < length && text[end] != ',';) {
            end++;
        }
        size_t last = end;
        while (last > start && (unsigned char)text[last - 1] <= ' ' &&
               strchr(" \t\r\n", text[last - 1]) != NULL) {
            last--;
        }
        while (start < last && (text[start] == ' ' || text[start] == '\t')) {
            start++;
        }
        text[last] = '\0';
        VEC_PUSH(&reader->starts, start);
        reader->complete = reader->complete || last > start;
    }
    if (!reader->complete) {
        buffer_truncate(&reader->text, 0);
        reader->starts.count = 0;
    }
}

static bool feed(struct csv_reader *reader, const char *line, size_t length, struct error *error)
{
    if (text_valid_bytes(line, length) != length) {
        return FAIL(error, ERROR_BAD_REQUEST, "the text is not UTF-8");
    }
    if (!reader->in_parser && memchr(line, '"', length) == NULL) {
        split(reader, line, length);
        return true;
    }
    reader->in_parser = true;
    if (csv_parse(&reader->parser, line, length, on_cell, on_row, reader) != length) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "a stray quote in cell %zu; quote the whole cell and double the quotes in it",
                    reader->starts.count + 1);
    }
    size_t limit = reader->input->longest_item;
    return reader->text.length + reader->parser.entry_pos <= limit + 1 ||
           FAIL(error, ERROR_LIMIT,
                "the row is over %zu bytes (limits.line_bytes); is a quote not closed?", limit);
}

static enum input_result read_row(struct csv_reader *reader, size_t *line, struct error *error)
{
    buffer_truncate(&reader->text, 0);
    reader->starts.count = 0;
    reader->complete = false;
    while (!reader->complete) {
        if (reader->starts.count == 0 && reader->parser.entry_pos == 0) {
            *line = reader->input->line;
        }
        const char *text = NULL;
        size_t length = 0;
        enum input_result result = input_line(reader->input, &text, &length, error);
        if (result == INPUT_END && csv_fini(&reader->parser, on_cell, on_row, reader) != 0) {
            error_set(error, ERROR_BAD_REQUEST, "a quote is not closed");
            return INPUT_ERROR;
        }
        if (result != INPUT_ITEM) {
            return reader->complete ? INPUT_ITEM : result;
        }
        if (!feed(reader, text, length, error)) {
            return INPUT_ERROR;
        }
    }
    return INPUT_ITEM;
}

static const char *cell(const struct csv_reader *reader, size_t position)
{
    return reader->text.data + reader->starts.items[position];
}

static bool take_header(struct csv_reader *reader, struct error *error)
{
    const char **names = mem_alloc(reader->starts.count + 1, sizeof *names);
    for (size_t i = 0; i < reader->starts.count; i++) {
        names[i] = cell(reader, i);
        /* A column without a name is a row index that a library added, or a trailing comma. */
        enum column_role role =
            names[i][0] != '\0' ? columns_role(reader->columns, names[i]) : ROLE_IGNORED;
        VEC_PUSH(&reader->header, (struct csv_column){mem_text(names[i]), i, role});
    }
    bool good = columns_check(reader->columns, reader->columns->needs_labels, names, error);
    free(names);

    VEC_SORT(&reader->header, text_compare);
    for (size_t i = 0; good && i < reader->header.count; i++) {
        const struct csv_column *column = &reader->header.items[i];
        if (i > 0 && column->role != ROLE_IGNORED && strcmp(column[-1].name, column->name) == 0) {
            return FAIL(error, ERROR_BAD_REQUEST, "two columns are named \"%.80s\"", column->name);
        }
        for (size_t j = 0; column->role > ROLE_FIELD && column->role < ROLE_IGNORED && j < i; j++) {
            if (reader->header.items[j].role == column->role) {
                return FAIL(error, ERROR_BAD_REQUEST,
                            "the columns \"%.80s\" and \"%.80s\" differ only in case",
                            reader->header.items[j].name, column->name);
            }
        }
        good = strlen(column->name) <= SITUATION_MAX_KEY_BYTES ||
               FAIL(error, ERROR_LIMIT, "the name of column %zu is over the limit of %d bytes",
                    column->position + 1, SITUATION_MAX_KEY_BYTES);
    }
    return good;
}

struct csv_reader *csv_reader_new(struct input *input, struct columns *columns, size_t *line,
                                  struct error *error)
{
    struct csv_reader *reader = mem_alloc(1, sizeof *reader);
    reader->input = input;
    reader->columns = columns;
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_blk_size(&reader->parser, 65536);

    enum input_result result = read_row(reader, line, error);
    if (result == INPUT_END) {
        error_set(error, ERROR_BAD_REQUEST, "the file is empty");
    }
    if (result != INPUT_ITEM || !take_header(reader, error)) {
        csv_reader_free(reader);
        return NULL;
    }
    return reader;
}

void csv_reader_free(struct csv_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    csv_free(&reader->parser);
    for (size_t i = 0; i < reader->header.count; i++) {
        free(reader->header.items[i].name);
    }
    free(reader->header.items);
    buffer_free(&reader->text);
    free(reader->starts.items);
    free(reader);
}

static bool take_row(const struct csv_reader *reader, struct arena *arena,
                     struct situation *situation, struct error *error)
{
    if (reader->starts.count != reader->header.count) {
        return FAIL(error, ERROR_BAD_REQUEST, "the row has %zu cells, but the header has %zu",
                    reader->starts.count, reader->header.count);
    }
    *situation = situation_empty();
    struct datum *data = &situation->data;
    data->items = arena_alloc(arena, reader->header.count, sizeof *data->items);
    for (size_t i = 0; i < reader->header.count; i++) {
        const struct csv_column *column = &reader->header.items[i];
        struct blp_term value = {0};
        bool field = column->role == ROLE_FIELD || column->role == ROLE_CATEGORY;
        if (column->role == ROLE_IGNORED) {
            continue;
        }
        if (!cell_value(cell(reader, column->position), column->role, &value, error) ||
            (!field &&
             !columns_assign(reader->columns, column->role, value, arena, situation, error))) {
            return FAIL_AT(error, "column \"%s\"", column->name);
        }
        if (field && value.kind != BLP_UNKNOWN) {
            data->items[data->count++] = (struct datum){.key = column->name, .value = value};
        }
    }
    return true;
}

enum input_result csv_reader_next(struct csv_reader *reader, struct arena *arena,
                                  struct situation *situation, size_t *line, struct error *error)
{
    enum input_result result = read_row(reader, line, error);
    return result != INPUT_ITEM || take_row(reader, arena, situation, error) ? result : INPUT_ERROR;
}
