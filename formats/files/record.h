/* One JSON record as a situation, for files and feeds alike. A record that has only a situation's
 * keys is one. Any other is the `data` of one. The columns then name paths in that data. */
#ifndef FORMATS_FILES_RECORD_H
#define FORMATS_FILES_RECORD_H

#include <cjson/cJSON.h>

#include "formats/files/columns.h"

/* Set the first member and zero the rest. */
struct record_reader {
    struct columns *columns;

    bool is_bare; /* the latest record has no place for data, as a result has none */
    bool met_situation, met_near_situation, met_quoted_number;
    struct buffer path;
    VEC(char *) paths; /* the first few, to suggest for a misspelt column */
};

void record_reader_free(struct record_reader *reader);

/* May change `record`. The situation borrows from that and `arena`. On failure it still has its id,
 * if that could be read. */
bool record_read(struct record_reader *reader, cJSON *record, struct arena *arena,
                 struct situation *situation, struct error *error);
/* After the last record: fails if an option names a path that none had. */
bool record_check_columns(struct record_reader *reader, struct error *error);

#endif
