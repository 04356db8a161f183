/* What the fitting of one table needs to know, and what it gives. */
#ifndef LEARNER_FIT_FITTER_H
#define LEARNER_FIT_FITTER_H

#include "learner/fit/sample.h"
#include "learner/model/clause.h"

/* Set the window, and zero the rest. */
struct fitter {
    const struct window *window;
    const sample *points;   /* in the order of the stream */
    double row_price;       /* nats that a row must save to be worth reading */
    double caution;         /* the share of the statistical costs that is charged */
    VEC(double) inflations; /* by column; 0 until it is asked for */
    float *errors;          /* by point, of its first score; NULL until an inflation is asked for */
    histogram cells;
};

/*
 * By how much the evidence about a column is overstated if rows are taken to be independent. It is
 * 1 unless the column and the errors both come in runs, and then it is about the length of those.
 */
double fitter_inflation(struct fitter *fitter, uint32_t column);

/* For a column that has been made anew. */
static inline void fitter_forget(struct fitter *fitter, uint32_t column)
{
    if (column < fitter->inflations.count) {
        fitter->inflations.items[column] = 0;
    }
}

void fitter_free(struct fitter *fitter);

/* A table on offer. Its clause has no rows if there is none. */
struct draft {
    struct clause clause;
    double gain; /* nats saved over one level for all rows */
    double cost;
};

static inline double draft_merit(const struct draft *draft)
{
    return draft->clause.table.rows > 0 ? draft->gain - draft->cost : -INFINITY;
}

/* Adds a last row for all that the others leave, and before it one that says nothing where nothing
 * is known, unless that case was among the points. */
void draft_add_default(struct draft *draft, const struct fitter *fitter, double effect);

/* Gives each point its row, or the count of rows where none matches. */
void clause_assign(const struct clause *clause, const struct window *window, const sample *points,
                   uint32_t *rows);

#endif
