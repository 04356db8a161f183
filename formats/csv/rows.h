/* Cuts CSV text into rows of cells, without the spaces around them. Empty rows are passed over. */
#ifndef FORMATS_CSV_ROWS_H
#define FORMATS_CSV_ROWS_H

#include <csv.h>

#include "config/input.h"

/* The latest row, and the means to read the next. */
struct row {
    size_t line; /* that it starts on */
    VEC(size_t) starts;
    size_t filled;      /* cells that are not empty */
    struct buffer text; /* its cells, each terminated */
    bool is_marked;     /* its line starts with '#', as a comment does */

    char delimiter;
    const char *unset; /* in a Zeek log, which has no quotes, the word for a gap; else NULL */
    struct csv_parser parser;
    bool in_parser, in_cell;
};

void row_init(struct row *row, char delimiter);
void row_free(struct row *row);
/* After an error, reading goes on at the next line. */
enum input_result row_read(struct row *row, struct input *input, struct error *error);

static inline const char *row_cell(const struct row *row, size_t position)
{
    return row->text.data + row->starts.items[position];
}

/* Whether it is the line "#fields" of a Zeek log. */
bool row_names_zeek_fields(const struct row *row);
/* Whether it is one of the lines above a table's header in an InfluxDB export. */
bool row_is_annotation(const struct row *row);

#endif
