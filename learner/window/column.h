/* One feature's values over the window. A field may hold numbers in some rows and categories in
 * others, so each value has a cell: unknown, a bin of numbers, or a category. */
#ifndef LEARNER_WINDOW_COLUMN_H
#define LEARNER_WINDOW_COLUMN_H

#include "base/number.h"
#include "features/feature.h"
#include "learner/window/cuts.h"
#include "learner/window/dictionary.h"
#include "learner/window/health.h"

/* The window has the latest examples, and then some that have been kept from before them. */
enum { WINDOW_ROWS = 32768, KEPT_ROWS = 8192, WINDOW_SLOTS = WINDOW_ROWS + KEPT_ROWS };

enum {
    CELL_UNKNOWN, /* also for text that is too long to be a category */
    CELL_FIRST_BIN,
    CELL_FIRST_CATEGORY = CELL_FIRST_BIN + CUTS_MAX + 1,
};

struct column {
    struct feature *feature; /* NULL when the column is vacant */
    uint64_t steps;          /* spent on computing it as a candidate */
    bool abandoned;          /* that proved too costly */
    bool is_set_aside;       /* in this fit */
    bool from_expert;        /* a starting program put it in a clause */
    bool is_one_value; /* a field at the top, or at the end of links that have never led to several
                        */
    struct blp_term reading; /* in the situation at hand, whose text it borrows */
    struct health health;
    uint64_t born;       /* examples learned before it was made */
    uint64_t last_known; /* the last example that had a value */

    uint16_t *cells; /* by slot */
    double *numbers; /* likewise; NULL until there is one */
    struct cuts cuts;
    uint64_t numbers_cut;   /* numbers seen when the cuts were chosen */
    uint64_t numbers_since; /* and since */
    struct dictionary dictionary;
};

static inline bool cell_is_number(uint32_t cell)
{
    return cell - CELL_FIRST_BIN <= CUTS_MAX;
}

/* A number for a cell, by which to tell whether a column comes in runs: a bin's rank, or else an
 * arbitrary one of the same range. */
static inline float cell_signal(uint32_t cell)
{
    return (float)(cell_is_number(cell) ? cell : (cell * 2654435761U) >> 26);
}

/* One more than its highest cell. */
static inline size_t column_span(const struct column *column)
{
    return CELL_FIRST_CATEGORY + column->dictionary.entries.count;
}

/* For a cell that is not a number's. The text is the dictionary's. */
struct blp_term column_symbol(const struct column *column, uint32_t cell);

/* The cell of a category or of the unknown value. False if it has none. */
bool column_find(const struct column *column, struct blp_term value, uint32_t *cell);

static inline struct blp_term column_value(const struct column *column, size_t slot)
{
    return cell_is_number(column->cells[slot]) ? blp_number(column->numbers[slot])
                                               : column_symbol(column, column->cells[slot]);
}

/* Where most values have been numbers, "2000" is one too, unless it is already a category. Digits
 * that a double cannot hold stay a code. */
static inline struct blp_term column_read_numeral(const struct column *column,
                                                  struct blp_term value)
{
    return value.kind == BLP_SYMBOL && column->numbers != NULL &&
                   2 * (column->numbers_cut + column->numbers_since) >= column->health.values &&
                   !number_is_too_long(value.text, strlen(value.text)) &&
                   dictionary_find(&column->dictionary, value) == NO_CODE
               ? blp_as_number(value)
               : value;
}

/* Whether its categories are true and false. */
bool column_is_a_flag(const struct column *column);

void column_store(struct column *column, size_t slot, struct blp_term value);

/* The commonest cell of the first `slots` that is not unknown, if there is one. */
uint32_t column_commonest(const struct column *column, size_t slots);

/* Copies a value from one slot to another. */
void column_copy(struct column *column, size_t from, size_t to);

/* Chooses the cuts again from the first `slots`, if enough numbers have arrived. */
void column_recut(struct column *column, size_t slots);

void column_archive(struct archive *archive, struct column *column,
                    const struct background *background);
void column_archive_rows(struct archive *archive, struct column *column, size_t slots);

/* Leaves the column vacant. */
void column_free(struct column *column);

#endif
