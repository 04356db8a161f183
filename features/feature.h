/* A feature: one value of a situation, which a clause's table has a column for.
 *
 * It is a literal of the program language, so what is printed is what is computed. It never
 * changes, and any thread may hold and release one. */
#ifndef FEATURES_FEATURE_H
#define FEATURES_FEATURE_H

#include <stdatomic.h>

#include "blp/program.h"
#include "features/background.h"
#include "features/measure.h"
#include "situation/erasure.h"
#include "situation/knowledge.h"

enum feature_kind {
    FEATURE_FIELD,   /* weight(S) */
    FEATURE_LINK,    /* count { Crew : crew(S, Crew), cleared(Crew) = false } */
    FEATURE_HISTORY, /* the { X : sender(S, Sender), anomaly_rate(Sender) = X } */
    FEATURE_MEASURE, /* @latest_anomalies(4) */
};

enum { MOST_PARTS = 6 };

/* All that tells one feature from another, and all that is saved of it. */
struct feature_text {
    const char *field;   /* what users call it, such as vessel.crew.cleared */
    const char *literal; /* NULL for a plain field */
    const char
        *probe; /* for the guard, a body that binds Unit and Value; NULL if rows are its sample */
    /* A compound is one that the search made from fields behind links, which users know by these
     * names. It makes no bet of its own. */
    const char *parts[MOST_PARTS];
};

struct feature {
    atomic_size_t holders;
    enum feature_kind kind;
    struct feature_text text;
    uint64_t key; /* the same wherever its literal is written */
    /* Its clause's first variables are the target's arguments. A plain field has neither. */
    const struct blp_clause *clause;
    const struct blp_literal *literal;
    struct measure measure; /* MEASURE_NONE for the other kinds */
    const char *names[MOST_PARTS];
    size_t name_count;           /* for feature_fields */
    struct blp_program *program; /* that has the clause; NULL if that is borrowed */
};

typedef VEC(struct feature *) feature_list;

/* Copies the text. NULL if its literal is not an aggregate or a measure that parses beside the
 * background. */
struct feature *feature_new(struct feature_text text, const struct background *background);

/* Whether its head is general and its body is a list of features. */
bool clause_has_only_features(const struct blp_clause *clause);

/* For a literal of such a clause, which it borrows. */
struct feature *feature_of_literal(const struct blp_clause *clause,
                                   const struct blp_literal *literal);

struct feature *feature_hold(struct feature *feature);
void feature_release(struct feature *feature);
void features_release(feature_list *features);

uint32_t feature_text_hash(struct feature_text text);
bool feature_text_equal(struct feature_text left, struct feature_text right);

/* As a literal of a learned clause. */
void feature_print(struct buffer *out, const struct feature *feature);

/* A count is never unknown. */
bool feature_is_count(const struct feature *feature);

/* The value that the members of a count must have, or unknown. */
struct blp_term feature_counted_value(const struct feature *feature);

bool feature_reads(const struct feature *feature, struct blp_term predicate);

/* The first and the last change of the lasting facts that it may read. False if there are none. */
bool feature_revisions(const struct feature *feature, const struct knowledge *knowledge,
                       struct revisions *span);

bool feature_has_name(const struct feature *feature, const struct erasure *erasure);

/* `*feature` may be NULL. */
void feature_archive(struct archive *archive, struct feature **feature,
                     const struct background *background);

/* A program whose last clause has this body and the target's variables, or NULL. */
struct blp_program *feature_compile(const struct background *background, const char *body);

struct feature *feature_of_measure(const struct measure *measure,
                                   const struct background *background);

static inline bool feature_is_compound(const struct feature *feature)
{
    return feature->text.parts[0] != NULL;
}

static inline bool feature_is_latest(const struct feature *feature)
{
    return feature->measure.kind == MEASURE_LABEL_AGE ||
           feature->measure.kind == MEASURE_LATEST_ANOMALIES;
}

static inline bool feature_is_statistic(const struct feature *feature)
{
    return feature->measure.kind == MEASURE_STATISTIC;
}

/* Whether a fit may put it in any clause. The others have uses of their own. */
static inline bool feature_is_ordinary(const struct feature *feature)
{
    return feature != NULL && !feature_is_latest(feature) &&
           feature->measure.statistic.is.kind != STAT_ENTITY;
}

/* The fields that it reads, by the names that users know. Returns how many. */
static inline size_t feature_fields(const struct feature *feature, const char *const **fields)
{
    *fields = feature->names;
    return feature->name_count;
}

#endif
