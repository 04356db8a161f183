/* The stages of finishing a program. */
#ifndef BLP_CHECK_H
#define BLP_CHECK_H

#include "blp/program.h"

/* Resolves predicates, finds the columns, and refuses unsafe variables. */
bool blp_check_bodies(struct blp_program *program, struct error *error);
/* Finds the components, and refuses recursion through negation or an aggregate. */
bool blp_check_strata(struct blp_program *program, struct error *error);
/* Checks each table against its clause, and indexes it. */
bool blp_check_tables(struct blp_program *program, struct error *error);

#endif
