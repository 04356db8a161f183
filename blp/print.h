/* Writes the language of docs/language.md. What is printed parses back to the same thing. */
#ifndef BLP_PRINT_H
#define BLP_PRINT_H

#include "base/buffer.h"
#include "blp/program.h"

/* `variables` names a clause's variables; it may be NULL for ground terms and atoms. */
void blp_print_term(struct buffer *out, struct blp_term term, const char *const *variables);
void blp_print_atom(struct buffer *out, const struct blp_atom *atom, const char *const *variables);
void blp_print_fact(struct buffer *out, const struct blp_fact *fact);
void blp_print_program(struct buffer *out, const struct blp_program *program);

#endif
