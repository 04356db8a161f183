#include "formats/csv/reader.h"

#include <ctype.h>

#include "base/text.h"
#include "formats/csv/header.h"
#include "formats/csv/layout.h"
#include "formats/files/roles.h"
#include "formats/files/words.h"
#include "formats/situation.h"

enum { LAYOUT_LINES = 200, SURVEYED_LINES = 1000, REMARK_LINES = 50 };

struct csv_reader {
    struct input *input;
    struct columns *columns;
    struct row row;
    struct header header;
    char unset[16]; /* of a Zeek log */
    size_t usual_width;
    struct file_habits habits;
    bool remarks_are_data;     /* a row that read as one had data after it */
    bool expects_header;       /* annotations have just come, so a new table starts */
    bool has_rows, marks_rows; /* the latter if the first starts with '#', or a warning said so */
};

/* A delimiter may end every row but not the header, or the reverse. */
static bool fits_header(const struct csv_reader *reader, const struct row *row)
{
    size_t count = row->starts.count;
    bool fits = count == reader->header.columns.count || count == reader->usual_width;
    for (size_t i = reader->header.columns.count; fits && i < count; i++) {
        fits = row_cell(row, i)[0] == '\0';
    }
    for (size_t i = 0;
         fits && count < reader->header.columns.count && i < reader->header.columns.count; i++) {
        const struct csv_column *column = &reader->header.columns.items[i];
        fits = column->position < count || column->name[0] == '\0';
    }
    return fits;
}

/* Whether the row fills the header, and has no words where the others have numbers. */
static bool could_be_data(const struct csv_reader *reader, const struct row *row)
{
    bool could = fits_header(reader, row);
    for (size_t i = 0; could && i < reader->header.columns.count; i++) {
        const struct csv_column *column = &reader->header.columns.items[i];
        if (column->cells.kind == CELLS_NUMBERS) {
            const char *text = row_cell(row, column->position);
            could = word_is_missing(text) || word_is_no_number(text) ||
                    numeral_read(text).marks != MARK_NONE;
        }
    }
    return could;
}

/* "#12", "#N/A" and "#ff0000" start rows, so the mark alone does not make a comment. */
static bool is_comment(const struct csv_reader *reader, const struct row *row)
{
    if (!row->is_marked) {
        return false;
    }
    const char *first = row_cell(row, 0);
    if (row->unset != NULL || row_is_annotation(row) || first[1] == ' ' ||
        (row->starts.count == 1 && reader->header.columns.count > 1)) {
        return true;
    }
    return !isdigit((unsigned char)first[1]) && !word_is_missing(first) &&
           !word_is_no_number(first) && !could_be_data(reader, row);
}

static void observe_row(struct csv_reader *reader, const struct row *row)
{
    for (size_t i = 0; i < reader->header.columns.count; i++) {
        struct csv_column *column = &reader->header.columns.items[i];
        if (column->role == ROLE_FIELD) {
            cells_observe(&column->cells, row_cell(row, column->position));
        } else if (column->role == ROLE_TIME) {
            role_observe_time(reader->columns, row_cell(row, column->position));
        }
    }
}

static void survey(struct csv_reader *reader, struct input ahead)
{
    struct row *row = &reader->row;
    struct error ignored;
    for (enum input_result result; (result = row_read(row, &ahead, &ignored)) != INPUT_END;) {
        if (result == INPUT_ITEM && fits_header(reader, row) &&
            !header_is_repeated(&reader->header, row) && !is_comment(reader, row) &&
            !layout_is_remark(row, reader->header.columns.count)) {
            observe_row(reader, row);
        }
    }
    for (size_t i = 0; i < reader->header.columns.count; i++) {
        reader->habits.proven |= cells_proven_mark(&reader->header.columns.items[i].cells);
    }
    for (size_t i = 0; i < reader->header.columns.count; i++) {
        cells_settle(&reader->header.columns.items[i].cells, &reader->habits);
    }
}

/* Far cheaper than a survey. It may be wrong only in saying yes. */
static bool may_have_codes(const struct input *ahead, char delimiter)
{
    const char *text = ahead->bytes.data;
    for (size_t at = ahead->start + 1; at < ahead->bytes.length; at++) {
        if (word_has_leading_zero(text + at) &&
            (text[at - 1] == delimiter || text[at - 1] <= '"')) {
            return true;
        }
    }
    return false;
}

static bool needs_longer_survey(const struct csv_reader *reader)
{
    bool doubt =
        reader->columns->met_swappable_date && reader->columns->date_order == ORDER_UNKNOWN;
    bool codes = false;
    for (size_t i = 0; i < reader->header.columns.count; i++) {
        doubt = doubt || cells_are_in_doubt(&reader->header.columns.items[i].cells);
        codes = codes || cells_may_be_codes(&reader->header.columns.items[i].cells);
    }
    if (doubt || !codes) {
        return doubt;
    }
    struct input ahead = input_look_ahead(reader->input, SIZE_MAX);
    return may_have_codes(&ahead, reader->habits.delimiter);
}

/* Whether the row has no label and no number, and has words above numbers or nothing but dashes. */
static bool gives_units(const struct csv_reader *reader)
{
    bool above_numbers = false;
    size_t dashes = 0;
    const char *negative = reader->columns->negative;
    bool any_word = reader->columns->positive != NULL || negative != NULL;
    for (size_t i = 0; i < reader->header.columns.count; i++) {
        const struct csv_column *column = &reader->header.columns.items[i];
        const char *text = row_cell(&reader->row, column->position);
        bool gap = word_is_missing(text) || word_is_no_number(text);
        if (column->role == ROLE_LABEL &&
            (word_truth(text) != TRUTH_NEITHER || (!gap && any_word) ||
             (negative != NULL && strcmp(text, negative) == 0))) {
            return false;
        }
        if (numeral_read(text).marks != MARK_NONE) {
            return false;
        }
        dashes += strcmp(text, "-") == 0;
        above_numbers = above_numbers || (!gap && column->cells.kind == CELLS_NUMBERS);
    }
    return above_numbers || dashes == reader->row.filled;
}

static void skip_units(struct csv_reader *reader)
{
    struct input ahead = input_look_ahead(reader->input, 1);
    struct error ignored;
    if (row_read(&reader->row, &ahead, &ignored) == INPUT_ITEM &&
        reader->row.starts.count == reader->header.columns.count &&
        !header_is_repeated(&reader->header, &reader->row) && !reader->row.is_marked &&
        gives_units(reader)) {
        warnings_add(&reader->columns->warnings, "line %zu is left out, as a row of units",
                     reader->row.line);
        reader->input->start = ahead.start;
        reader->input->line = ahead.line;
    }
}

/* Settles how each column is spelt before any row is handed out, and passes a row of units. */
static void settle_columns(struct csv_reader *reader)
{
    struct input *input = reader->input;
    struct input ahead = input_look_ahead(input, SURVEYED_LINES);
    survey(reader, ahead);
    if (ahead.is_partial && !ahead.is_waiting && needs_longer_survey(reader)) {
        survey(reader, input_look_ahead(input, SIZE_MAX));
    }
    skip_units(reader);
}

/* A live pipe may have brought only a title so far, so this waits for a header with a row under
 * it. That holds no row back. */
static struct layout await_layout(struct input *input, const struct columns *columns,
                                  size_t given_width)
{
    for (;;) {
        struct input ahead = input_look_ahead(input, LAYOUT_LINES);
        struct layout layout = layout_find(&ahead, columns, given_width);
        if (!ahead.is_waiting || (layout.rows_below > 0 && layout.usual_width + layout.names > 1)) {
            return layout;
        }
    }
}

static bool pass_titles(struct csv_reader *reader, size_t header_line, struct error *error)
{
    static const char declaration[] = "#unset_field";
    const char *title = NULL;
    size_t length = 0;
    while (reader->input->line < header_line) {
        if (input_line(reader->input, &title, &length, error) != INPUT_ITEM) {
            return false;
        }
        if (length > sizeof declaration && memcmp(title, declaration, strlen(declaration)) == 0) {
            snprintf(reader->unset, sizeof reader->unset, "%.*s",
                     (int)(length - sizeof declaration), title + sizeof declaration);
        }
    }
    return true;
}

static bool read_header(struct csv_reader *reader, struct error *error)
{
    enum input_result result = row_read(&reader->row, reader->input, error);
    if (result == INPUT_END) {
        return FAIL(error, ERROR_BAD_REQUEST, "the file is empty");
    }
    if (result == INPUT_ITEM && row_names_zeek_fields(&reader->row)) {
        reader->row.unset = reader->unset;
    }
    return result == INPUT_ITEM &&
           header_take(&reader->header, &reader->row, reader->columns, error);
}

static bool read_given_header(struct csv_reader *reader, struct error *error)
{
    struct buffer text = {0};
    buffer_puts(&text, reader->columns->header);
    struct input input = input_of_text(&text);
    struct row row;
    row_init(&row, ',');
    error_set(error, ERROR_BAD_REQUEST, "it names no column");
    bool good = (text_valid_bytes(text.data, text.length) == text.length ||
                 FAIL(error, ERROR_BAD_REQUEST, "it is not valid UTF-8")) &&
                row_read(&row, &input, error) == INPUT_ITEM;
    row.is_marked = false;
    good = good && header_take(&reader->header, &row, reader->columns, error);
    row_free(&row);
    buffer_free(&text);
    return good || FAIL_AT(error, "--header");
}

static bool find_table(struct csv_reader *reader, struct error *error)
{
    bool is_given = reader->columns->header != NULL;
    if (is_given && !read_given_header(reader, error)) {
        return false;
    }
    struct layout layout = await_layout(reader->input, reader->columns, reader->header.cells);
    if (layout_is_arff(
            input_look_ahead(reader->input, reader->input->is_pipe ? 2 : SURVEYED_LINES))) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "this is an ARFF file, not CSV; give only the lines after @data, and name "
                    "their columns with --header A,B,C");
    }
    reader->usual_width = layout.usual_width;
    reader->habits.delimiter = layout.delimiter;
    row_free(&reader->row);
    row_init(&reader->row, layout.delimiter);
    if (!pass_titles(reader, layout.header_line, error)) {
        reader->row.line = reader->input->line - !reader->input->is_broken;
        return false;
    }
    return is_given || read_header(reader, error);
}

struct csv_reader *csv_reader_new(struct input *input, struct columns *columns, size_t *line,
                                  struct error *error)
{
    struct csv_reader *reader = mem_alloc(1, sizeof *reader);
    *reader = (struct csv_reader){input, columns, .unset = "-", .habits.given = columns->decimal};
    row_init(&reader->row, ',');
    bool good = find_table(reader, error);
    *line = reader->row.line;
    if (!good) {
        csv_reader_free(reader);
        return NULL;
    }
    settle_columns(reader);
    return reader;
}

bool csv_reader_has_fields(const struct csv_reader *reader)
{
    for (size_t i = 0; i < reader->header.columns.count; i++) {
        enum column_role role = reader->header.columns.items[i].role;
        if (role == ROLE_FIELD || role == ROLE_CATEGORY || role == ROLE_ENTITY) {
            return true;
        }
    }
    return false;
}

void csv_reader_free(struct csv_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    row_free(&reader->row);
    header_free(&reader->header);
    free(reader);
}

static bool read_cell(struct csv_reader *reader, struct csv_column *column, struct blp_term *value,
                      struct error *error)
{
    const char *text = row_cell(&reader->row, column->position);
    if (column->role != ROLE_FIELD) {
        /* As text, 010326 keeps the zero that a format needs. */
        bool is_text = column->role == ROLE_TIME && reader->columns->time_format != NULL;
        return cell_value(text, is_text ? ROLE_CATEGORY : column->role, value, error);
    }
    bool warned = column->cells.doubt != NULL;
    bool good = cells_read(&column->cells, &reader->habits, text, value, error);
    if (!warned && column->cells.doubt != NULL) {
        warnings_add(&reader->columns->warnings,
                     "line %zu: \"%.40s\" in \"%.80s\" is read as a category, but %s",
                     reader->row.line, text, column->name, column->cells.doubt);
    }
    return good;
}

static bool take_row(struct csv_reader *reader, struct arena *arena, struct situation *situation,
                     struct error *error)
{
    if (!fits_header(reader, &reader->row)) {
        return FAIL(error, ERROR_BAD_REQUEST, "the row has %zu cells, but %s has %zu",
                    reader->row.starts.count,
                    reader->columns->header != NULL ? "--header" : "the header",
                    reader->header.columns.count);
    }
    *situation = situation_empty();
    struct datum *data = &situation->data;
    data->items = arena_alloc(arena, reader->header.columns.count, sizeof *data->items);
    for (size_t i = 0; i < reader->header.columns.count; i++) {
        struct csv_column *column = &reader->header.columns.items[i];
        struct blp_term value = {0};
        bool field = column->role == ROLE_FIELD || column->role == ROLE_CATEGORY;
        if (column->role == ROLE_IGNORED) {
            continue;
        }
        if (!read_cell(reader, column, &value, error) ||
            (!field &&
             !role_assign(reader->columns, column->role, value, arena, situation, error))) {
            return FAIL_AT(error, "column \"%s\"", column->name);
        }
        if (field && value.kind != BLP_UNKNOWN) {
            data->items[data->count++] = (struct datum){.key = column->name, .value = value};
        }
    }
    return true;
}

/* Leaves out the latest row and the rest of the file, if all are totals and notes. */
static bool skip_footer(struct csv_reader *reader)
{
    struct input *input = reader->input;
    const struct row *row = &reader->row;
    size_t width = reader->header.columns.count;
    if (row->unset != NULL ||
        (reader->remarks_are_data && row->filled > 1 && row->starts.count == width) ||
        !layout_is_remark(row, width)) {
        return false;
    }
    if (!layout_ends_in_remarks(input_look_ahead(input, REMARK_LINES), row->delimiter, width)) {
        reader->remarks_are_data = reader->remarks_are_data || row->filled > 1;
        return false;
    }
    warnings_add(&reader->columns->warnings,
                 "line %zu and any after it are left out, as totals or notes", row->line);
    input->start = input->bytes.length;
    return true;
}

/* A line that starts with '#' and has a row's shape could be either, so the choice is reported. */
static bool skip_comment(struct csv_reader *reader)
{
    const struct row *row = &reader->row;
    struct warnings *warnings = &reader->columns->warnings;
    bool comment = is_comment(reader, row);
    if (comment && row->unset == NULL && !row_is_annotation(row) && could_be_data(reader, row)) {
        warnings_add(warnings,
                     "line %zu is left out, as a comment; if it is a row, quote its first cell",
                     row->line);
    } else if (!comment && row->is_marked && !word_is_missing(row_cell(row, 0)) &&
               !word_is_no_number(row_cell(row, 0))) {
        if (reader->has_rows && !reader->marks_rows) {
            warnings_add(warnings,
                         "line %zu is read as a row; if it is a comment, put a space after the #",
                         row->line);
        }
        reader->marks_rows = true;
    }
    reader->has_rows = reader->has_rows || !comment;
    return comment;
}

/* Joined Zeek logs and InfluxDB's exports may go on with another table. */
static bool starts_other_table(struct csv_reader *reader)
{
    const struct row *row = &reader->row;
    bool is_header = row_names_zeek_fields(row) || (reader->expects_header && !row->is_marked);
    reader->expects_header = row_is_annotation(row) && reader->has_rows;
    return is_header && !header_is_repeated(&reader->header, row);
}

enum input_result csv_reader_next(struct csv_reader *reader, struct arena *arena,
                                  struct situation *situation, size_t *line, struct error *error)
{
    enum input_result result = INPUT_END;
    do {
        result = row_read(&reader->row, reader->input, error);
        *line = reader->row.line;
        if (result == INPUT_ITEM && starts_other_table(reader)) {
            error_set(error, ERROR_BAD_REQUEST,
                      "a table with other columns starts here; give each table as a file");
            reader->input->is_broken = true;
            return INPUT_ERROR;
        }
    } while (result == INPUT_ITEM && (header_is_repeated(&reader->header, &reader->row) ||
                                      skip_comment(reader) || skip_footer(reader)));
    return result != INPUT_ITEM || take_row(reader, arena, situation, error) ? result : INPUT_ERROR;
}
