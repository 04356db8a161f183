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
};

struct blp_range {
    double low, high; /* infinite where there is no bound */
    bool includes_low, includes_high;
};

struct blp_pattern {
    enum blp_pattern_kind kind;
    union {
        struct blp_term value;
        struct blp_range range;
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

bool blp_pattern_matches(const struct blp_pattern *pattern, struct blp_term value);

static inline bool blp_pattern_is_numeric(const struct blp_pattern *pattern)
{
    return pattern->kind == BLP_MATCH_RANGE ||
           (pattern->kind == BLP_MATCH_VALUE && pattern->value.kind == BLP_NUMBER);
}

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
