/* Writes the language of docs/language.md. What is printed parses back to the same thing. */
#ifndef BLP_PRINT_H
#define BLP_PRINT_H

#include "base/buffer.h"
#include "blp/program.h"

/* `variables` names a clause's variables; it may be NULL for ground terms and atoms. */
void blp_print_term(struct buffer *out, struct blp_term term, const char *const *variables);
void blp_print_atom(struct buffer *out, const struct blp_atom *atom, const char *const *variables);
void blp_print_fact(struct buffer *out, const struct blp_fact *fact);
/* Variables that `bindings` gives a value are shown as that value. It may be NULL. */
void blp_print_literal(struct buffer *out, const struct blp_literal *literal,
                       const char *const *variables, const struct blp_term *bindings);
/* As {low, high}. */
void blp_print_domain(struct buffer *out, const struct blp_predicate *predicate);
void blp_print_program(struct buffer *out, const struct blp_program *program);

/* Sets the error to say that the clause's table has no row for these values. */
void blp_complain_of_gap(const struct blp_clause *clause, const struct blp_term *values,
                         struct error *error);

enum { BLP_VARIABLE_BYTES = 32 };
/* Writes the start of a variable that is named after the predicate, and returns its length. */
size_t blp_variable_stem(const char *predicate, char *name);

#endif
