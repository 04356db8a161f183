/* How one column of CSV spells its values. The first rows settle that for the whole column, and a
 * later cell that would change what they meant is refused. */
#ifndef FORMATS_CSV_CELLS_H
#define FORMATS_CSV_CELLS_H

#include "formats/files/columns.h"
#include "formats/files/numeral.h"

enum cells_kind { CELLS_UNSEEN, CELLS_NUMBERS, CELLS_CODES, CELLS_TRUTHS, CELLS_TEXT };

/* Zero-initialise. */
struct cells {
    enum cells_kind kind;
    enum marks mark;    /* none until it is known */
    const char *unit;   /* the first met */
    char truths[2][8];  /* the first spellings of no and yes */
    bool reads_plainly; /* 1.5 and 12 mean just that */
    const char *doubt;  /* why some cell may not mean what it was read as, or NULL */

    /* What the cells so far have been. */
    size_t numbers, words, truth_words;
    size_t width, of_that_width; /* of the first plain whole number */
    size_t proving_point, proving_comma;
    bool has_code, has_two_units, has_bare_whole, has_doubtful_point, has_doubtful_comma;
};

/* What the rest of the file says of a column whose own cells leave its decimal mark open. */
struct file_habits {
    char delimiter;
    enum marks given;  /* by --decimal */
    enum marks proven; /* by any column */
};

/* One cell, with no regard to its column, as a number, a category or unknown. The result borrows
 * `text`. */
bool cell_value(const char *text, enum column_role role, struct blp_term *value,
                struct error *error);

/* Observe the first cells, settle, and then read every cell from the first. */
void cells_observe(struct cells *cells, const char *text);
/* The decimal mark that its own numbers show, or none. */
enum marks cells_proven_mark(const struct cells *cells);
void cells_settle(struct cells *cells, const struct file_habits *habits);
/* Whether it has a number such as 1,234, and nothing has told how to read that. */
bool cells_are_in_doubt(const struct cells *cells);
/* Whether its numbers are whole and of one length, as codes are until one starts with a zero. */
bool cells_may_be_codes(const struct cells *cells);

/* The result borrows from `text` or `cells`. */
bool cells_read(struct cells *cells, const struct file_habits *habits, const char *text,
                struct blp_term *value, struct error *error);

#endif
