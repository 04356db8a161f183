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

    char delimiter;
    struct csv_parser parser;
    bool in_parser;
};

void row_init(struct row *row, char delimiter);
void row_free(struct row *row);
/* After an error, reading goes on at the next line. */
enum input_result row_read(struct row *row, struct input *input, struct error *error);

static inline const char *row_cell(const struct row *row, size_t position)
{
    return row->text.data + row->starts.items[position];
}

#endif
