/* An expert's program, as features see it: they are about its target's arguments, and may use its
 * rules and facts. */
#ifndef FEATURES_BACKGROUND_H
#define FEATURES_BACKGROUND_H

#include "base/buffer.h"
#include "blp/program.h"

enum { MOST_TARGET_ARGUMENTS = 8 };

/* Zero-initialise for none. */
struct background {
    char *text;
    struct blp_program *program;
};

/* Parses its text followed by `more`. */
struct blp_program *background_extend(const struct background *background, const char *more,
                                      struct error *error);

/* Whether a plain field of this name may be learned from. */
bool background_allows_field(const struct background *background, const char *name);

/* The target, which is anomalous/1 when there is no program. */
struct blp_atom head_of(const struct blp_program *program);

/* The name that learned clauses give to one of its arguments. */
const char *head_variable(size_t arity, size_t position);

/* Appends the target with those variables. */
void head_print(struct buffer *out, struct blp_atom head);

/* Whether the clause is about any arguments, with a variable for each. */
bool head_is_general(const struct blp_clause *clause);

#endif
