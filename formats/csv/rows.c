#include "formats/csv/rows.h"

#include "base/text.h"

static void start_parser(struct row *row)
{
    csv_init(&row->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_blk_size(&row->parser, 65536);
    csv_set_delim(&row->parser, (unsigned char)row->delimiter);
    row->in_parser = row->in_cell = false;
}

void row_init(struct row *row, char delimiter)
{
    *row = (struct row){.delimiter = delimiter};
    start_parser(row);
}

void row_free(struct row *row)
{
    csv_free(&row->parser);
    buffer_free(&row->text);
    free(row->starts.items);
}

static void clear(struct row *row)
{
    buffer_truncate(&row->text, 0);
    row->starts.count = 0;
    row->filled = 0;
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* Drops spaces, no-break spaces, and the ="..." that makes a spreadsheet keep leading zeros. */
static void trim(char **start, char **end)
{
    for (size_t before = 0; before != (size_t)(*end - *start);) {
        before = (size_t)(*end - *start);
        if (before >= 1 && is_blank(**start)) {
            ++*start;
        } else if (before >= 1 && is_blank((*end)[-1])) {
            --*end;
        } else if (before >= 2 && memcmp(*start, "\xc2\xa0", 2) == 0) {
            *start += 2;
        } else if (before >= 2 && memcmp(*end - 2, "\xc2\xa0", 2) == 0) {
            *end -= 2;
        } else if (before >= 3 && memcmp(*start, "=\"", 2) == 0 && (*end)[-1] == '"') {
            *start += 2;
            --*end;
        }
    }
}

/* `starts` must have room. */
static inline void add_cell(struct row *row, char *start, char *end)
{
    /* As signed bytes, all that trim() drops at an end are below '#'. */
    if (start < end && ((signed char)*start < '#' || (signed char)end[-1] < '#')) {
        trim(&start, &end);
    }
    row->filled += start < end;
    row->starts.items[row->starts.count++] = (size_t)(start - row->text.data);
    *end = '\0';
}

static void on_cell(void *bytes, size_t length, void *context)
{
    struct row *row = context;
    buffer_append(&row->text, bytes, length);
    buffer_put(&row->text, '\0');
    char *end = row->text.data + row->text.length - 1;
    VEC_RESERVE(&row->starts, row->starts.count + 1);
    add_cell(row, end - length, end);
    row->in_cell = false;
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    ((struct row *)context)->in_parser = false;
}

static char *skip_blanks(char *text, char delimiter)
{
    while (is_blank(*text) && *text != delimiter) {
        text++;
    }
    return text;
}

/* Several times faster than libcsv, to which it leaves quoted cells that hold a quote or a line
 * end. */
static bool split(struct row *row, const char *line, size_t length, bool has_quotes)
{
    const char delimiter = row->delimiter;
    buffer_append(&row->text, line, length);
    VEC_RESERVE(&row->starts, length + 1);
    char *last = row->text.data + length;
    *last = delimiter;
    for (char *start = row->text.data, *next; start <= last; start = next + 1) {
        start = (unsigned char)*start <= ' ' ? skip_blanks(start, delimiter) : start;
        char *end = start;
        if (*start != '"' || !has_quotes) {
            while (*end != delimiter) {
                end++;
            }
            next = end;
        } else {
            start++;
            end = memchr(start, '"', (size_t)(last - start));
            if (end == NULL || *(next = skip_blanks(end + 1, delimiter)) != delimiter) {
                clear(row);
                return false;
            }
        }
        add_cell(row, start, end);
    }
    return true;
}

/* Strict libcsv refuses a quote inside a cell that has none around it, such as ="007" or 5" pipe.
 * So it gets the line a piece at a time, and is strict only with the quoted cells. */
static bool feed_parser(struct row *row, const char *line, size_t length)
{
    for (size_t at = 0, piece = 0; at < length; at += piece) {
        const char *end = memchr(line + at, row->delimiter, length - at);
        piece = end != NULL ? (size_t)(end - line) + 1 - at : length - at;
        if (!row->in_cell) {
            bool quoted = *skip_blanks((char *)line + at, row->delimiter) == '"';
            csv_set_opts(&row->parser, quoted ? CSV_STRICT | CSV_STRICT_FINI : 0);
        }
        row->in_cell = true;
        if (csv_parse(&row->parser, line + at, piece, on_cell, on_row, row) != piece) {
            return false;
        }
    }
    return csv_parse(&row->parser, "\n", 1, on_cell, on_row, row) == 1;
}

static bool parse(struct row *row, const char *line, size_t length, size_t limit,
                  struct error *error)
{
    row->in_parser = true;
    if (!feed_parser(row, line, length)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "a stray quote in cell %zu; quote the whole cell and double the quotes in it",
                    row->starts.count + 1);
    }
    return row->text.length + row->parser.entry_pos <= limit + 1 ||
           FAIL(error, ERROR_LIMIT,
                "the row is over %zu bytes (limits.line_bytes); is a quote not closed?", limit);
}

static void empty_unset_cells(struct row *row)
{
    for (size_t i = 0; i < row->starts.count; i++) {
        if (row->unset[0] != '\0' && strcmp(row_cell(row, i), row->unset) == 0) {
            row->text.data[row->starts.items[i]] = '\0';
            row->filled--;
        }
    }
}

/* False if the line needs libcsv. */
static bool start_row(struct row *row, const char *line, size_t length)
{
    row->is_marked = length > 0 && line[0] == '#';
    if (row->unset != NULL) {
        split(row, line, length, false);
        empty_unset_cells(row);
        return true;
    }
    /* A quote in a comment need not be closed. */
    return split(row, line, length, true) ||
           (row->is_marked && line[1] == ' ' && split(row, line, length, false));
}

enum input_result row_read(struct row *row, struct input *input, struct error *error)
{
    enum input_result result = INPUT_ITEM;
    do {
        if (!row->in_parser) {
            clear(row);
            row->line = input->line;
        }
        const char *text = NULL;
        size_t length = 0;
        result = input_line(input, &text, &length, error);
        if (result == INPUT_END && row->in_parser) {
            error_set(error, ERROR_BAD_REQUEST, "a quote is not closed");
            result = INPUT_ERROR;
        }
        if (result == INPUT_ITEM && (row->in_parser || !start_row(row, text, length)) &&
            !parse(row, text, length, input->longest_item, error)) {
            result = INPUT_ERROR;
        }
    } while (result == INPUT_ITEM && (row->in_parser || row->filled == 0));
    if (row->in_parser) {
        csv_free(&row->parser);
        start_parser(row);
    }
    return result;
}

bool row_names_zeek_fields(const struct row *row)
{
    return row->is_marked && row->filled > 1 && strcmp(row_cell(row, 0), "#fields") == 0;
}

bool row_is_annotation(const struct row *row)
{
    static const char *const names[] = {"#group", "#datatype", "#default", NULL};
    return row->is_marked && text_find(names, row_cell(row, 0)) >= 0;
}
