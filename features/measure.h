/* Measures: inputs that blpd works out by itself from an observation, such as @ratio(declared,
 * weighed) or @label_age. docs/language.md lists them. */
#ifndef FEATURES_MEASURE_H
#define FEATURES_MEASURE_H

#include "blp/program.h"
#include "features/observation.h"

/* What users call the measures of the latest labels. */
#define LATEST_FIELD "latest_labels"

enum measure_kind {
    MEASURE_NONE,
    MEASURE_LABEL_AGE,
    MEASURE_LATEST_ANOMALIES,
    MEASURE_STATISTIC, /* of time; see timeline/statistic.h */
                       /* Of fields, in the order of the engine's functions. */
    MEASURE_DIFFERENCE,
    MEASURE_RATIO,
    MEASURE_PRODUCT,
    MEASURE_SAME,
    MEASURE_PAIR,
    MEASURE_BEFORE,
    MEASURE_KINDS,
};

/* It borrows its names. */
struct measure {
    enum measure_kind kind;
    const char *fields[2];
    size_t field_count;
    double number;
    struct blp_term values[2]; /* that come one before the other */
    struct named_statistic statistic;
    uint64_t key; /* the statistic's */
};

/* MEASURE_NONE unless the literal is about a measure, with arguments that it can take. */
struct measure measure_of(const struct blp_literal *literal);

/* Fails, with its place, on a name that starts with @ and is no measure. */
bool measures_check(const struct blp_program *program, struct error *error);

void measure_print(struct buffer *out, const struct measure *measure);

/* Appends what users call it. */
void measure_name(struct buffer *out, const struct measure *measure);

/* Of fields, it reads only those at the top of the data. Any text is put in `arena`. */
struct blp_term measure_value(const struct measure *measure, const struct observation *observation,
                              struct arena *arena);

/* The same for a measure of two fields, given their values. */
static inline struct blp_term measure_combine(enum measure_kind kind, struct blp_term left,
                                              struct blp_term right, struct arena *arena)
{
    return blp_function_apply(
        (enum blp_function)(kind - MEASURE_DIFFERENCE + BLP_FUNCTION_DIFFERENCE), left, right,
        arena);
}

static inline enum measure_kind measure_of_function(enum blp_function function)
{
    return (enum measure_kind)(function - BLP_FUNCTION_DIFFERENCE + MEASURE_DIFFERENCE);
}

/* As programs spell it, without the @; and what stands between two fields in its name. */
const char *measure_word(enum measure_kind kind);
const char *measure_joint(enum measure_kind kind);

static inline double measure_arithmetic(enum measure_kind kind, double left, double right)
{
    return kind == MEASURE_DIFFERENCE ? left - right
           : kind == MEASURE_RATIO    ? left / right
                                      : left * right;
}

struct measure measure_of_statistic(struct named_statistic statistic);

/* Adds those that the program reads and the list lacks. */
void measures_list_statistics(const struct blp_program *program, statistic_list *list);
void statistics_add(statistic_list *list, const struct statistic *statistic);

#endif
