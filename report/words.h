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
/* The same, or its opposite, for a sentence: it follows "is". */
void words_for_test(struct buffer *out, const struct blp_literal *literal,
                    const struct blp_pattern *pattern, bool negated);
/* A column's value, and the range that it fell in, which may be NULL: "12 (over 9)". */
void words_for_value(struct buffer *out, const struct blp_literal *literal, struct blp_term value,
                     const struct blp_range *range);
/* A whole percentage, which is 0% or 100% only if that is exact. */
void words_for_share(struct buffer *out, double share);

/* Leaves what is in both. */
static inline void range_narrow(struct blp_range *range, const struct blp_range *other)
{
    if (other->low > range->low) {
        range->low = other->low;
        range->includes_low = other->includes_low;
    }
    if (other->high < range->high) {
        range->high = other->high;
        range->includes_high = other->includes_high;
    }
}

#endif
