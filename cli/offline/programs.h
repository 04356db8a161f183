/* Programs and facts from files. Messages start with the file. */
#ifndef CLI_OFFLINE_PROGRAMS_H
#define CLI_OFFLINE_PROGRAMS_H

#include "blp/infer/query.h"
#include "blp/text/parse.h"
#include "blp/undefined.h"

/* A BLP, or a network in BIF. The caller frees it. */
struct blp_program *load_program(const char *path, struct error *error);
/* Appends to the list. The facts live in `arena`. */
bool load_facts(const char *path, struct arena *arena, blp_fact_list *facts, struct error *error);
/* Adds to the set, which copies them. */
bool load_fact_set(const char *path, struct blp_facts *facts, struct error *error);
/* Writes to the file, or to standard output if `path` is "-". */
bool save_program(const struct blp_program *program, const char *path, struct error *error);

#endif
