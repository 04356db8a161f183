/* Takes one entity's name out of text, situations and programs.
 *
 * A value that is the name goes, and so does an object that has it for an id. A longer text that
 * has the name as a word keeps the rest, with an alias in its place; a short name is
 * too likely to mean something else there, and stays. */
#ifndef SITUATION_ERASURE_H
#define SITUATION_ERASURE_H

#include "base/buffer.h"
#include "blp/table.h"
#include "situation/situation.h"

struct erasure {
    const char *name; /* borrowed, and composed; it is found however its accents were stored */
    struct blp_term entity;
    bool distinctive; /* it is also looked for inside longer text */
    char alias[32];
};

/* `number` makes the alias unlike any other. */
struct erasure erasure_of(const char *name, uint64_t number);

bool erasure_is_in(const struct erasure *erasure, const char *text);
bool erasure_is_in_fact(const struct erasure *erasure, const struct blp_fact *fact);

/* These return whether anything changed. */
/* If the entity is the situation itself, nothing is left, not even its id. */
bool erasure_scrub_situation(const struct erasure *erasure, struct situation *situation,
                             struct arena *arena);
/* The same for an encoded situation and its id, which may be NULL and is replaced. */
bool erasure_scrub_encoded(const struct erasure *erasure, char **id, struct buffer *body);
/* Appends text that only people read, where even a short name can safely be replaced. */
bool erasure_scrub_prose(const struct erasure *erasure, const char *text, struct buffer *out);
/* Appends text in the program language, with the alias for the name. */
bool erasure_rename(const struct erasure *erasure, const char *text, struct buffer *out);
/* The same for a ground clause, whose numbers are values and not thresholds. */
bool erasure_rename_in_reason(const struct erasure *erasure, const char *text, struct buffer *out);
/* Appends a printed program without the entity's rows in learned tables, and renames the rest. */
bool erasure_scrub_program(const struct erasure *erasure, const char *text, struct buffer *out);

/* Whether a file in the program language, comments included, has the name. */
bool erasure_is_in_source(const struct erasure *erasure, const char *text);

enum pattern_fate { PATTERNS_UNCHANGED, PATTERNS_NARROWED, PATTERNS_EMPTIED };

/* Takes the name out of one row's patterns. A row that asked for nothing else must go. */
enum pattern_fate erasure_scrub_patterns(const struct erasure *erasure,
                                         struct blp_pattern *patterns, size_t count,
                                         struct arena *arena);

#endif
