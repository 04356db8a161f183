/* Format 1 kept each table as a tree. This gives the rows that it printed for them. */
#ifndef STORAGE_FORMAT1_TABLES_H
#define STORAGE_FORMAT1_TABLES_H

#include "storage/format1/layout.h"

/* What the trees refer to. */
struct old_column {
    bool is_count;
    struct buffer dictionary;
    VEC(const char *) names; /* by code, from the third; they point into that */
};

struct old_program {
    const struct old_column *columns;
    size_t column_count;
    bool binary;
    double reference; /* the log-odds of an expert's base rate, or NaN */
};

/* Reads the old model, and appends the new. */
void convert_model(struct archive *in, const struct old_program *program, struct buffer *out);

#endif
