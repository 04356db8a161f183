/* What a sentence says of a column: "SUBJECT is PREDICATE". All append. */
#ifndef REPORT_STATEMENT_H
#define REPORT_STATEMENT_H

#include "base/buffer.h"
#include "blp/program.h"

/* "weight_kg", or "the number of vessel.crew with cleared = false". */
void statement_subject(struct buffer *out, const struct blp_clause *clause,
                       const struct blp_literal *literal);
/* That it matches the pattern, or does not: "over 9". */
void statement_test(struct buffer *out, const struct blp_literal *literal,
                    const struct blp_pattern *pattern, bool negated);
/* Its value, and the range that it fell in, which may be NULL: "12 (over 9)". */
void statement_value(struct buffer *out, const struct blp_literal *literal, struct blp_term value,
                     const struct blp_range *range);

/* Leaves what is in both. */
void range_narrow(struct blp_range *range, const struct blp_range *other);

#endif
