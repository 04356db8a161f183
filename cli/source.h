/* A file of situations in any of its formats. `replay` and `send` both read through this, so they
 * see the same situations. Messages start with the file and line. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "formats/csv/reader.h"
#include "formats/files/json.h"
#include "formats/files/suspects.h"

struct source {
    struct input input;
    struct columns columns;
    struct csv_reader *csv; /* NULL for JSON */
    struct json_reader json;
    struct suspects suspects;
    struct arena arena;
    size_t line;     /* where the latest situation starts */
    uint64_t digest; /* of the latest row, and on standard input of all before it */
    uint64_t rows;   /* read so far */
    VEC(char *) unknown_ids;
};

/* Takes COLUMN_OPTIONS from `arguments`. The source must not move. Close it even on failure. */
bool source_open(struct source *source, const char *path, const struct arguments *arguments,
                 size_t longest_row, bool needs_labels, struct error *error);
void source_close(struct source *source);

/* The situation is valid until the next call. */
enum input_result source_next(struct source *source, struct situation *situation,
                              struct error *error);
/* After an error: whether it was in one row of a pipe, which cannot be mended and read again. */
bool source_can_go_on(const struct source *source);
/* Gives the latest situation an id, if it has none, that is the same whenever the file is read. */
void source_identify(struct source *source, struct situation *situation);
/* Whether the row only names a situation, as in a file of results. */
bool source_is_bare(const struct source *source, const struct situation *situation);
/* Prints, and remembers, that a bare row's id names none. */
void source_list_unknown_id(struct source *source, const char *command, size_t line,
                            const char *id);
void source_unknown_ids_to_json(const struct source *source, struct json *json);
/* Puts the place of the latest situation before the message. */
void source_blame(const struct source *source, struct error *error);

/* Call once, after the last row. Completes `columns.warnings`, and prints them. */
void source_warn(struct source *source, const char *command);

/* A hash of the situation's content and label. */
uint64_t situation_digest(const struct situation *situation);

#endif
