#include "formats/csv/reader.h"

#include "base/text.h"
#include "formats/csv/cells.h"
#include "formats/csv/layout.h"
#include "formats/files/roles.h"
#include "formats/files/words.h"
#include "formats/situation.h"

enum { LAYOUT_LINES = 200, SURVEYED_LINES = 1000, REMARK_LINES = 50 };

struct csv_column {
    char *name;
    size_t position;
    enum column_role role;
    struct cells cells;
};

struct csv_reader {
    struct input *input;
    struct columns *columns;
    struct row row;
    VEC(struct csv_column) header; /* sorted by name, as a situation's fields are */
    struct buffer header_text;     /* to know the header when it is repeated */
    struct arena names;
    size_t usual_width;
    struct file_habits habits;
    bool remarks_are_data; /* a row that read as one had data after it */
};

/* Takes the latest row as the header, and checks it against the options. */
static bool take_header(struct csv_reader *reader, struct error *error)
{
    const char **names = mem_alloc(reader->row.starts.count + 1, sizeof *names);
    for (size_t i = 0; i < reader->row.starts.count; i++) {
        names[i] = row_cell(&reader->row, i);
        buffer_append(&reader->header_text, names[i], strlen(names[i]) + 1);
        /* A column without a name is a row index that a library added, or a trailing comma. */
        enum column_role role =
            names[i][0] != '\0' ? columns_role(reader->columns, names[i]) : ROLE_IGNORED;
        VEC_PUSH(&reader->header,
                 (struct csv_column){arena_text(&reader->names, names[i], strlen(names[i])), i,
                                     .role = role});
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

static bool repeats_header(const struct csv_reader *reader, const struct row *row)
{
    const char *name = reader->header_text.data;
    bool same = row->starts.count == reader->header.count;
    for (size_t i = 0; same && i < row->starts.count; i++) {
        same = name[0] == row_cell(row, i)[0] && strcmp(name, row_cell(row, i)) == 0;
        name += same ? strlen(name) + 1 : 0;
    }
    return same;
}

/* A delimiter may end every row but not the header, or the reverse. */
static bool fits_header(const struct csv_reader *reader, const struct row *row)
{
    size_t count = row->starts.count;
    bool fits = count == reader->header.count || count == reader->usual_width;
    for (size_t i = reader->header.count; fits && i < count; i++) {
        fits = row_cell(row, i)[0] == '\0';
    }
    for (size_t i = 0; fits && count < reader->header.count && i < reader->header.count; i++) {
        const struct csv_column *column = &reader->header.items[i];
        fits = column->position < count || column->name[0] == '\0';
    }
    return fits;
}

static void observe_row(struct csv_reader *reader, const struct row *row)
{
    for (size_t i = 0; i < reader->header.count; i++) {
        struct csv_column *column = &reader->header.items[i];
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
    while (row_read(row, &ahead, &ignored) == INPUT_ITEM) {
        if (fits_header(reader, row) && !repeats_header(reader, row) &&
            !layout_is_remark(row, reader->header.count)) {
            observe_row(reader, row);
        }
    }
    for (size_t i = 0; i < reader->header.count; i++) {
        reader->habits.proven |= cells_proven_mark(&reader->header.items[i].cells);
    }
    for (size_t i = 0; i < reader->header.count; i++) {
        cells_settle(&reader->header.items[i].cells, &reader->habits);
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
    for (size_t i = 0; i < reader->header.count; i++) {
        doubt = doubt || cells_are_in_doubt(&reader->header.items[i].cells);
        codes = codes || cells_may_be_codes(&reader->header.items[i].cells);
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
    for (size_t i = 0; i < reader->header.count; i++) {
        const struct csv_column *column = &reader->header.items[i];
        const char *text = row_cell(&reader->row, column->position);
        bool gap = word_is_missing(text) || word_is_no_number(text);
        if (column->role == ROLE_LABEL &&
            (word_truth(text) != TRUTH_NEITHER || (!gap && reader->columns->positive != NULL))) {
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
        reader->row.starts.count == reader->header.count && !repeats_header(reader, &reader->row) &&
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
static struct layout await_layout(struct input *input, const struct columns *columns)
{
    for (;;) {
        struct input ahead = input_look_ahead(input, LAYOUT_LINES);
        struct layout layout = layout_find(&ahead, columns);
        if (!ahead.is_waiting || (layout.rows_below > 0 && layout.usual_width + layout.names > 1)) {
            return layout;
        }
    }
}

static bool read_header(struct csv_reader *reader, size_t header_line, struct error *error)
{
    const char *title = NULL;
    size_t length = 0;
    while (reader->input->line < header_line) {
        if (input_line(reader->input, &title, &length, error) != INPUT_ITEM) {
            return false;
        }
    }
    enum input_result result = row_read(&reader->row, reader->input, error);
    if (result == INPUT_END) {
        return FAIL(error, ERROR_BAD_REQUEST, "the file is empty");
    }
    return result == INPUT_ITEM && take_header(reader, error);
}

struct csv_reader *csv_reader_new(struct input *input, struct columns *columns, size_t *line,
                                  struct error *error)
{
    struct layout layout = await_layout(input, columns);
    struct csv_reader *reader = mem_alloc(1, sizeof *reader);
    *reader = (struct csv_reader){input, columns, .usual_width = layout.usual_width,
                                  .habits = {layout.delimiter, .given = columns->decimal}};
    row_init(&reader->row, layout.delimiter);
    bool good = read_header(reader, layout.header_line, error);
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
    for (size_t i = 0; i < reader->header.count; i++) {
        enum column_role role = reader->header.items[i].role;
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
    arena_free(&reader->names);
    free(reader->header.items);
    buffer_free(&reader->header_text);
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
        return FAIL(error, ERROR_BAD_REQUEST, "the row has %zu cells, but the header has %zu",
                    reader->row.starts.count, reader->header.count);
    }
    *situation = situation_empty();
    struct datum *data = &situation->data;
    data->items = arena_alloc(arena, reader->header.count, sizeof *data->items);
    for (size_t i = 0; i < reader->header.count; i++) {
        struct csv_column *column = &reader->header.items[i];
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
    size_t width = reader->header.count;
    if ((reader->remarks_are_data && row->filled > 1 && row->starts.count == width) ||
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

static bool is_comment(const struct csv_reader *reader)
{
    const struct row *row = &reader->row;
    return row->starts.count == 1 && reader->header.count > 1 && row_cell(row, 0)[0] == '#';
}

enum input_result csv_reader_next(struct csv_reader *reader, struct arena *arena,
                                  struct situation *situation, size_t *line, struct error *error)
{
    enum input_result result = INPUT_END;
    do {
        result = row_read(&reader->row, reader->input, error);
        *line = reader->row.line;
    } while (result == INPUT_ITEM &&
             (repeats_header(reader, &reader->row) || is_comment(reader) || skip_footer(reader)));
    return result != INPUT_ITEM || take_row(reader, arena, situation, error) ? result : INPUT_ERROR;
}
