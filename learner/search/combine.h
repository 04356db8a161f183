/* Finds measures of two fields that would help, and gives them columns. Private to the files beside
 * it. */
#ifndef LEARNER_SEARCH_COMBINE_H
#define LEARNER_SEARCH_COMBINE_H

#include "learner/search/fit.h"

/* Tries values that have no column yet, on a sample of the points. */
struct combiner {
    struct fit *fit;
    sample points; /* the surprising ones, and a sample of the rest */
    double *values;
    struct column scratch;
};

/* On the examples from `since` on. */
struct combiner combiner_open(struct fit *fit, uint64_t since);
void combiner_close(struct combiner *combiner);

/* Weighted-up points make chance gains larger by about their mean weight. */
double sampling_inflation(const struct combiner *combiner);

/* The nats that one split would save: of a column, or of the `values`, where NaN is unknown. */
double combiner_promise(struct combiner *combiner, const struct column *column, double inflation);
double combiner_try_values(struct combiner *combiner, double inflation);

/* For a new column, given whether all its fields have been cleared. */
void combine_admit(struct fit *fit, uint32_t column, bool is_cleared);

/* Among the fields of the body, and between those and the others that may be used. */
void combine_within(struct fit *fit, const struct body *body);

/* Among all fields, a few pairs at a time. */
void combine_in_turn(struct fit *fit);

/* Among the fields of members. If `may_revise`, what it finds may replace several clauses. */
void combine_members(struct fit *fit, bool may_revise);

/* The same for a batch, which has one kind of example first. So only tables that hold all are
 * searched. */
void combine_whole_members(struct fit *fit);

/* Retires those that no clause uses, beyond a few. */
void combine_retire(struct fit *fit);

/* Whether a difference, ratio or product of two columns makes sense, and could be used. */
bool combine_suits(struct fit *fit, enum measure_kind kind, uint32_t first, uint32_t second);

/* Gives such a measure a column. NO_COLUMN if it has one already, or the guard refuses it. */
uint32_t combine_column(struct fit *fit, enum measure_kind kind, uint32_t first, uint32_t second);

#endif
