/* Features: values computed from a situation's world, each of which fills one column.
 *
 * A feature is an aggregate in the program language, such as
 *     count { Crew : vessel(S, Vessel), crew(Vessel, Crew), cleared(Crew) = false }
 * and the engine that scores the printed program computes it. Its column's name holds its field,
 * that text, and the text of its probe, so a name is all that needs saving. */
#ifndef FEATURES_FEATURE_H
#define FEATURES_FEATURE_H

#include "learner/expert/start.h"
#include "situation/situation.h"

struct feature_name {
    const char *field;
    size_t field_length;
    const char *definition; /* NULL for a plain field */
    size_t definition_length;
    /* A body that binds Unit and Value, for the guard. Empty if rows are the guard's sample. */
    const char *probe;
};

/* Replaces the buffer's content. */
void feature_name_make(struct buffer *name, const char *field, const char *definition,
                       const char *probe);
struct feature_name feature_name_parse(const char *column_name);
/* The column as a literal of a learned clause. */
void feature_print(struct buffer *out, const char *column_name);

bool feature_is_count(const char *column_name);
/* Whether it reads an entity's earlier labels. */
bool feature_is_history(const char *column_name);

struct feature {
    char *name;
    struct blp_program *program; /* its last clause's one literal is the definition */
    uint64_t steps;              /* spent on it as a candidate */
    bool abandoned;              /* it proved too costly to compute */
};

/* Zero-initialise. */
struct features {
    VEC(struct feature) list;
    struct index names;
    uint64_t abandoned;
};

bool features_has(const struct features *features, const char *name);
bool features_has_abandoned(const struct features *features, const char *name);
/* Does nothing if it is there, or does not parse beside the start. */
void features_add(struct features *features, const char *name, const struct start *start);
void features_remove(struct features *features, size_t at);
void features_free(struct features *features);

/* `head` gives the values of the target's arguments. */
struct blp_term feature_value(const struct feature *feature, struct blp_prover *prover,
                              const struct blp_atom *head);

/* Compiles "HEAD | body { }." beside the start. NULL if that fails. */
struct blp_program *feature_compile(const struct start *start, const char *body, size_t length);

void features_archive(struct archive *archive, struct features *features,
                      const struct start *start);

#endif
