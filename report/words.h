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
/* "a, b or c", with `unknown` for the unknown value. A long list is cut short. */
void words_for_values(struct buffer *out, const struct blp_term *values, size_t count,
                      const char *unknown);
/* A number, in the column's unit if it has one. */
void words_for_quantity(struct buffer *out, const struct blp_literal *literal, double number);
/* A whole percentage, which is 0% or 100% only if that is exact. */
void words_for_share(struct buffer *out, double share);

/* Whether the column is a top-level field. */
bool words_is_field(const struct blp_clause *clause, const struct blp_literal *literal);
/* Whether its words need a "the" before them in a sentence. */
bool words_lack_article(const struct blp_clause *clause, const struct blp_literal *literal);

#endif
