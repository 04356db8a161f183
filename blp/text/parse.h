/* Reads the language of docs/language.md. Messages start with LINE:COLUMN. */
#ifndef BLP_TEXT_PARSE_H
#define BLP_TEXT_PARSE_H

#include "blp/logic/formula.h"
#include "blp/program.h"

/* A finished program that the caller frees, or NULL. */
struct blp_program *blp_parse_program(const char *text, struct error *error);
/* A Bayesian network in BIF, as a program whose atoms have no arguments. */
struct blp_program *blp_parse_bif(const char *text, struct error *error);

/* One fact, `atom` or `atom = value`, with or without its full stop. It lives in `arena`. */
bool blp_parse_fact(const char *text, struct arena *arena, struct blp_fact *fact,
                    struct error *error);

/* One ground atom, which lives in `arena`. */
bool blp_parse_atom(const char *text, struct arena *arena, struct blp_atom *atom,
                    struct error *error);

/* A closed formula, which lives in `arena`, or NULL. */
const struct blp_formula *blp_parse_formula(const char *text, struct arena *arena,
                                            struct error *error);

typedef VEC(struct blp_fact) blp_fact_list;

/* Appends a text that holds only facts, each with its full stop. They live in `arena`, and the
 * caller frees the list's items, even on failure. */
bool blp_parse_facts(const char *text, struct arena *arena, blp_fact_list *facts,
                     struct error *error);

#endif
