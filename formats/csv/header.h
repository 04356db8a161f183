/* The columns of a CSV file, from its header. */
#ifndef FORMATS_CSV_HEADER_H
#define FORMATS_CSV_HEADER_H

#include "formats/csv/cells.h"
#include "formats/csv/rows.h"

struct csv_column {
    const char *name;
    size_t position;
    enum column_role role;
    struct cells cells;
};

/* Zero-initialise. */
struct header {
    VEC(struct csv_column) columns; /* sorted by name, as a situation's fields are */
    struct buffer text;             /* its cells as they were, to know it when it is repeated */
    size_t cells;
    struct arena names;
};

/* Takes the comment's mark off the names: "# time,kg", or Zeek's "#fields". */
void header_unmark(struct row *row, const struct columns *columns);
/* Takes the row as the header, and checks it against the options. */
bool header_take(struct header *header, struct row *row, struct columns *columns,
                 struct error *error);
bool header_is_repeated(const struct header *header, const struct row *row);
void header_free(struct header *header);

#endif
