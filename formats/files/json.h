/* Situations from JSON Lines, or from JSON: an array of them, or objects one after another. */
#ifndef FORMATS_FILES_JSON_H
#define FORMATS_FILES_JSON_H

#include <cjson/cJSON.h>

#include "config/input.h"
#include "formats/files/columns.h"

/* Set the first three members and zero the rest. */
struct json_reader {
    struct input *input;
    struct columns *columns;
    bool one_a_line;

    bool in_array;
    bool has_quoted_number;
    struct buffer text;
    cJSON *json;
    VEC(char *) keys; /* the first few of `data`, to suggest for a misspelt column */
};

void json_reader_free(struct json_reader *reader);

/* The situation lives in `arena`, which this may reset. `line` gets the line that it starts on. */
enum input_result json_reader_next(struct json_reader *reader, struct arena *arena,
                                   struct situation *situation, size_t *line, struct error *error);

#endif
