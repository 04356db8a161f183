/* A learned clause: some columns of the window, and the table that is printed for them. */
#ifndef LEARNER_MODEL_CLAUSE_H
#define LEARNER_MODEL_CLAUSE_H

#include "blp/table.h"
#include "learner/window/window.h"
#include "situation/erasure.h"

struct body {
    size_t count;
    uint32_t columns[BLP_MAX_COLUMNS];
};

bool body_has(const struct body *body, uint32_t column);

/* False if the body is full and lacks the column. */
bool body_add(struct body *body, uint32_t column);

/* In any order. */
bool body_equal(const struct body *left, const struct body *right);

struct clause_row {
    double effect;   /* on the log-odds, as fitted. NaN for a row that is to say nothing */
    double guess;    /* the effect that it came with, if the clause is inherited */
    double variance; /* of the effect */
    double lift;     /* after calibration, and the examples since */
    double shift;    /* that, as printed */
};

/* Zero-initialise, set the body, add the rows and finish it. It owns its patterns. */
struct clause {
    struct body body;
    struct blp_table table;
    VEC(struct clause_row) rows;
    /* Its rows are an expert's, or from before the window, and stay until the window knows better.
     */
    bool inherited;
    double price;   /* nats that its splits cost to choose */
    double merit;   /* nats that it saved at the last fit, less its costs */
    size_t matched; /* in the last score */
    struct arena arena;
};

/* Takes a pattern for each column of the body, and copies what they point to. */
void clause_add_row(struct clause *clause, const struct blp_pattern *patterns, double effect);

/* Takes out the columns that no row asks about. */
void clause_tidy(struct clause *clause);

/* Sets what a row prints. `reference` is the log-odds of the base rate that rows are relative to.
 */
void clause_print_row(struct clause *clause, size_t row, double probability, double reference);

void clause_free(struct clause *clause);

/* The row for the window's readings, or BLP_NO_ROW. */
size_t clause_match(const struct clause *clause, const struct window *window);

/* Whether it is the one that reads the latest labels. */
bool clause_is_latest(const struct clause *clause, const struct window *window);

/* Takes the name out of its patterns, and returns how many rows had it. */
uint64_t clause_forget(struct clause *clause, const struct erasure *erasure);

void body_archive(struct archive *archive, struct body *body, const struct window *window);
void clause_archive(struct archive *archive, struct clause *clause, const struct window *window,
                    double reference);

#endif
