/* The look ahead that settles how the columns of a CSV file are read. */
#include "formats/csv/layout.h"
#include "formats/csv/state.h"
#include "formats/files/roles.h"
#include "formats/files/words.h"

enum { SURVEYED_LINES = 1000 };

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
        if (csv_fits_header(reader, row) && !csv_repeats_header(reader, row) &&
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
        reader->row.starts.count == reader->header.count &&
        !csv_repeats_header(reader, &reader->row) && gives_units(reader)) {
        warnings_add(&reader->columns->warnings, "line %zu is left out, as a row of units",
                     reader->row.line);
        reader->input->start = ahead.start;
        reader->input->line = ahead.line;
    }
}

void csv_survey(struct csv_reader *reader)
{
    struct input *input = reader->input;
    struct input ahead = input_look_ahead(input, SURVEYED_LINES);
    survey(reader, ahead);
    if (ahead.is_partial && !ahead.is_waiting && needs_longer_survey(reader)) {
        survey(reader, input_look_ahead(input, SIZE_MAX));
    }
    skip_units(reader);
}
