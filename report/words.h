/* Literals and patterns in plain words. Users' names and values are spelt as in a program. */
#ifndef REPORT_WORDS_H
#define REPORT_WORDS_H

#include "base/buffer.h"
#include "blp/program.h"

/* What a column measures, such as "number of vessel.crew with cleared = false". */
void words_for_column(struct buffer *out, const struct blp_clause *clause,
                      const struct blp_literal *literal);
/* A pattern other than "anything", such as "over 5 and at most 9". */
void words_for_pattern(struct buffer *out, const struct blp_literal *literal,
                       const struct blp_pattern *pattern);

#endif
