/* Reads the language of docs/language.md. Messages start with LINE:COLUMN. */
#ifndef BLP_PARSE_H
#define BLP_PARSE_H

#include "blp/program.h"

/* A finished program that the caller frees, or NULL. */
struct blp_program *blp_parse_program(const char *text, struct error *error);

/* One fact, `atom` or `atom = value`, with or without its full stop. It lives in `arena`. */
bool blp_parse_fact(const char *text, struct arena *arena, struct blp_fact *fact,
                    struct error *error);

#endif
