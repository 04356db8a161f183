/* Where the table is in a CSV file: its delimiter, its header, and the rows around it. */
#ifndef FORMATS_CSV_LAYOUT_H
#define FORMATS_CSV_LAYOUT_H

#include "formats/csv/rows.h"
#include "formats/files/columns.h"

struct layout {
    char delimiter;
    size_t header_line; /* 0 if there is no row */
    size_t usual_width; /* cells in most rows */
    size_t names;       /* cells of the header that are the label or that an option names */
    size_t rows_below;  /* of those sampled, with the header's width or the usual one */
};

/* `ahead` is a view of the start of the file. With a `given_width`, the file has no header, and
 * `header_line` is where its rows start. */
struct layout layout_find(const struct input *ahead, const struct columns *columns,
                          size_t given_width);
/* Whether the view starts as Weka's files do. */
bool layout_is_arff(struct input ahead);

/* Whether the row reads as a total or a note, under a header of `width` cells. */
bool layout_is_remark(const struct row *row, size_t width);
/* Whether the view holds the rest of the file, and that is only totals and notes. */
bool layout_ends_in_remarks(struct input ahead, char delimiter, size_t width);

#endif
