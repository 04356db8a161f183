/* One feature's values over the window. A field may hold numbers in some rows and categories in
 * others, so a column has a side for each, allocated when first needed. Each side sees the other's
 * values as CODE_OTHER. */
#ifndef LEARNER_WINDOW_COLUMN_H
#define LEARNER_WINDOW_COLUMN_H

#include "features/feature.h"
#include "learner/window/cuts.h"
#include "learner/window/dictionary.h"
#include "learner/window/health.h"
#include "learner/window/scale.h"

enum { WINDOW_ROWS = 32768, BIN_COUNT = CODE_FIRST + CUTS_MAX + 1 };

/* A field's value in the situation at hand. */
struct reading {
    struct blp_term value; /* its text is the situation's */
    uint32_t code;
};

struct column {
    struct feature *feature; /* NULL when the column is vacant */
    uint64_t steps;          /* spent on computing it as a candidate */
    bool abandoned;          /* that proved too costly */
    bool from_expert;        /* a starting program put it in a clause */
    struct reading reading;
    struct health health;
    uint64_t last_known; /* the last example that had a value */

    double *numbers;
    uint8_t *bins; /* CODE_FIRST + the number's rank among the cuts */
    struct cuts cuts;
    struct scale scale;
    uint64_t cut_at;        /* examples seen when the cuts were chosen */
    uint64_t numbers_cut;   /* numbers seen by then */
    uint64_t numbers_since; /* and since */

    uint32_t *codes;
    struct dictionary dictionary;
};

/* Allocates one side, if no value has yet. */
void column_prepare(struct column *column, bool categories);
/* Sets the reading and stores it in `slot`, which has been cleared. */
void column_store(struct column *column, size_t slot, struct blp_term value);
void column_clear(struct column *column, size_t slot);

/* Whether enough numbers have arrived to choose the cuts again. */
bool column_cuts_are_stale(const struct column *column);
/* Chooses them from the first `rows` slots. `now` counts the examples seen. */
void column_recut(struct column *column, size_t rows, uint64_t now);

void column_archive(struct archive *archive, struct column *column,
                    const struct background *background);
void column_archive_rows(struct archive *archive, struct column *column, size_t rows);
/* Leaves the column vacant. */
void column_free(struct column *column);

/* Whether the category has the name in it. */
bool column_names(const struct column *column, uint32_t code, const struct erasure *erasure);

#endif
