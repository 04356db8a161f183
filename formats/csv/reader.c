#include "formats/csv/reader.h"

#include "formats/csv/layout.h"
#include "formats/csv/state.h"
#include "formats/files/roles.h"

enum { LAYOUT_LINES = 200, REMARK_LINES = 50 };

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
    return result == INPUT_ITEM && csv_take_header(reader, error);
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
    csv_survey(reader);
    return reader;
}

void csv_reader_free(struct csv_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    row_free(&reader->row);
    for (size_t i = 0; i < reader->header.count; i++) {
        free(reader->header.items[i].name);
    }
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
    if (!csv_fits_header(reader, &reader->row)) {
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
    } while (result == INPUT_ITEM && (csv_repeats_header(reader, &reader->row) ||
                                      is_comment(reader) || skip_footer(reader)));
    return result != INPUT_ITEM || take_row(reader, arena, situation, error) ? result : INPUT_ERROR;
}
