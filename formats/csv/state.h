/* The CSV reader's state, shared by the files that read its header, survey it and read its rows. */
#ifndef FORMATS_CSV_STATE_H
#define FORMATS_CSV_STATE_H

#include "formats/csv/cells.h"
#include "formats/csv/rows.h"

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
    size_t usual_width;
    struct file_habits habits;
    bool remarks_are_data; /* a row that read as one had data after it */
};

/* Takes the latest row as the header, and checks it against the options. */
bool csv_take_header(struct csv_reader *reader, struct error *error);
bool csv_repeats_header(const struct csv_reader *reader, const struct row *row);
bool csv_fits_header(const struct csv_reader *reader, const struct row *row);

/* Settles how each column is spelt before any row is handed out, and passes a row of units. */
void csv_survey(struct csv_reader *reader);

#endif
