/* Situations from JSON Lines, or from JSON: an array of records, or one after another. */
#ifndef FORMATS_FILES_JSON_H
#define FORMATS_FILES_JSON_H

#include "config/input.h"
#include "formats/files/record.h"

/* Set the input, the records' columns and `one_a_line`, and zero the rest. */
struct json_reader {
    struct input *input;
    struct record_reader records;
    bool one_a_line;

    bool in_array;
    struct buffer text;
    cJSON *json;
};

/* As json_parse, but it takes a bare NaN and a comma after the last item. May change `text`. */
cJSON *json_parse_leniently(struct buffer *text, struct arena *arena, struct error *error);

void json_reader_free(struct json_reader *reader);

/* The situation lives in `arena`, which this may reset. `line` gets the line that it starts on. */
enum input_result json_reader_next(struct json_reader *reader, struct arena *arena,
                                   struct situation *situation, size_t *line, struct error *error);

#endif
