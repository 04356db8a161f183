/* A file or standard input, read in chunks and handed out a line at a time. */
#ifndef CLI_FILES_INPUT_H
#define CLI_FILES_INPUT_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum input_result { INPUT_ITEM, INPUT_END, INPUT_ERROR };

struct input {
    const char *name; /* for messages */
    int descriptor;
    bool ended;
    struct buffer bytes; /* those before `start` have been handed out */
    size_t start;
    size_t line; /* that `start` is on */
    size_t longest_item;
    uint64_t bytes_read, bytes_total; /* the total is 0 for a pipe */
};

/* "-" is standard input. Skips a byte-order mark. Close it even on failure. */
bool input_open(struct input *input, const char *path, size_t longest_item, struct error *error);
void input_close(struct input *input);

/* Reads more, keeping what has not been handed out. Fails if that is over the limit. */
bool input_fill(struct input *input, struct error *error);

/* The next line, with its LF, CRLF or CR. It is valid until the next call, and not terminated. */
enum input_result input_line(struct input *input, const char **line, size_t *length,
                             struct error *error);

/* The rest of the file. It is terminated, and valid until the input is closed. */
const char *input_rest(struct input *input, struct error *error);

#endif
