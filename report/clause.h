/* What the report says of one clause, in its list of clauses and in its list of changes. */
#ifndef REPORT_CLAUSE_H
#define REPORT_CLAUSE_H

#include "blp/program.h"
#include "formats/json/write.h"

/* The chance of the highest outcome. */
double clause_row_p(const struct blp_table *table, size_t row);
bool clause_is_for_target(const struct blp_program *program, const struct blp_clause *clause);
/* The target's clause with no body, or NULL. */
const struct blp_clause *clause_of_base_rate(const struct blp_program *program);
/* NaN if there is no such clause. */
double clause_base_rate(const struct blp_program *program);
/* Replaces `out` by the head and the body, without the table. */
void clause_print_outline(struct buffer *out, const struct blp_clause *clause);
/* Its columns in words, or else the literals that only say where it applies. */
void clause_write_literals(struct json *json, const char *key, const struct blp_clause *clause,
                           bool columns);
/* The member `when`. Null stands for anything. */
void clause_write_patterns(struct json *json, const struct blp_clause *clause, size_t row);

#endif
