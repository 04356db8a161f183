/* A file or standard input, read in chunks, unpacked, turned into UTF-8 and handed out a line at a
 * time. */
#ifndef CONFIG_INPUT_H
#define CONFIG_INPUT_H

#include <stdint.h>

#include "base/encoding.h"
#include "config/arguments.h"
#include "config/bytes.h"

enum input_result { INPUT_ITEM, INPUT_END, INPUT_ERROR };

struct input {
    const char *name; /* for messages */
    int descriptor;
    struct byte_reader *reader;
    bool ended;
    bool is_pipe;
    bool is_broken;    /* nothing past the last error can be read */
    bool in_long_line; /* which has been refused, and is being passed over */
    bool is_partial;   /* a view that stops before the file does */
    bool is_waiting;   /* a view that a slow pipe cut short */
    bool after_cr;     /* the last byte skipped was a CR */
    struct decoder decoder;
    struct buffer bytes; /* those before `start` have been handed out */
    size_t start;
    size_t line; /* that `start` is on */
    size_t longest_item;
    uint64_t bytes_total; /* of the file as it is stored; 0 for a pipe */
};

/* Makes --encoding hold for every file that the process opens, however it is named. Call it before
 * any thread starts. Borrows `arguments`. */
bool input_use_encodings(const struct arguments *arguments, struct error *error);

/* "-" is standard input. Close it even on failure. */
bool input_open(struct input *input, const char *path, size_t longest_item, struct error *error);
void input_close(struct input *input);

/* A view of the text, to read as an input. It is not closed. */
struct input input_of_text(const struct buffer *text);

/* Reads more, keeping what has not been handed out. Fails if that is over the limit. */
bool input_fill(struct input *input, struct error *error);

/* Hands out bytes that have been read, and counts their lines. */
void input_skip(struct input *input, size_t length);

/* The next line, without its LF, CRLF or CR. Not terminated, and valid until the next call. After
 * an error, reading goes on at the next line unless the input is broken. */
enum input_result input_line(struct input *input, const char **line, size_t *length,
                             struct error *error);

/* A view of the next `lines` lines, to read as an input of its own without using them up. It has
 * fewer if they are very long, or if a pipe does not bring them within a second. It is valid until
 * `input` is next read, and is not closed. Errors are left for that reading to meet. */
struct input input_look_ahead(struct input *input, size_t lines);

#endif
