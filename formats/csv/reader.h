/* Situations from CSV, whose header names the columns. */
#ifndef FORMATS_CSV_READER_H
#define FORMATS_CSV_READER_H

#include "config/input.h"
#include "formats/files/columns.h"

struct csv_reader;

/* Reads the header. Borrows `input` and `columns`. `line` gets the line to blame. */
struct csv_reader *csv_reader_new(struct input *input, struct columns *columns, size_t *line,
                                  struct error *error);
void csv_reader_free(struct csv_reader *reader);
/* Whether any column goes into `data`. */
bool csv_reader_has_fields(const struct csv_reader *reader);

/* The situation is valid until the next call. `line` gets the line that it starts on. */
enum input_result csv_reader_next(struct csv_reader *reader, struct arena *arena,
                                  struct situation *situation, size_t *line, struct error *error);

#endif
