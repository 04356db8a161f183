/* A clause's probability table: rows of patterns over its body's values. The first row that
 * matches gives the head's distribution, so a later, wider row is a fallback. */
#ifndef BLP_TABLE_H
#define BLP_TABLE_H

#include "blp/term.h"

#define BLP_NO_ROW SIZE_MAX

enum blp_pattern_kind {
    BLP_MATCH_ANY,
    BLP_MATCH_VALUE, /* the value may be the unknown one */
    BLP_MATCH_RANGE,
    BLP_MATCH_SET,
};

struct blp_range {
    double low, high; /* infinite where there is no bound */
    bool includes_low, includes_high;
};

/* Values in the order that they were written, of which the unknown may be one. */
struct blp_set {
    const struct blp_term *values;
    size_t count;
    const uint32_t *slots; /* by hash: 1 + a position, or 0 */
    uint32_t mask;
};

struct blp_pattern {
    enum blp_pattern_kind kind;
    union {
        struct blp_term value;
        struct blp_range range;
        const struct blp_set *set;
    };
};

struct blp_table {
    size_t rows, columns, outcomes;
    struct blp_pattern *patterns; /* rows x columns */
    double *probabilities;        /* rows x outcomes, in the order of the head's domain */
    bool abridged;                /* it was written with only the probability of true */
    const size_t *lines;          /* where each row was written, or NULL */
    uint64_t numeric;             /* the columns that have a number or a range in some row */
    struct blp_row_index *index;  /* NULL for short tables */
};

/* For one value or more. It copies the list, and borrows their text. */
struct blp_pattern blp_pattern_among(const struct blp_term *values, size_t count,
                                     struct arena *arena);

/* With its text. */
struct blp_pattern blp_pattern_copy(struct blp_pattern pattern, struct arena *arena);

/* The values that it names: none, one or a set's. */
size_t blp_pattern_values(const struct blp_pattern *pattern, const struct blp_term **values);

bool blp_pattern_matches(const struct blp_pattern *pattern, struct blp_term value);

bool blp_pattern_is_numeric(const struct blp_pattern *pattern);

/* Notes the numeric columns, and speeds up matching in a long table. Call it once the patterns are
 * final. */
void blp_table_index(struct blp_table *table, struct arena *arena);

/* The first row that matches `values`, one for each column, or BLP_NO_ROW. */
size_t blp_table_match(const struct blp_table *table, const struct blp_term *values);

static inline double *blp_table_row(const struct blp_table *table, size_t row)
{
    return table->probabilities + row * table->outcomes;
}

#endif
