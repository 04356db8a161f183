#include "report/statement.h"

#include <math.h>

#include "base/number.h"
#include "blp/print.h"
#include "features/measure.h"
#include "report/words.h"

enum { MOST_LISTED = 6, EXAMPLES_OF_MANY = 2, VALUE_DIGITS = 4, MOST_DIGITS = 15 };

static bool is_sameness(const struct blp_literal *literal)
{
    return literal->comparison == BLP_BARE && measure_of(literal).kind == MEASURE_SAME;
}

static bool is_order(const struct blp_literal *literal)
{
    return literal->comparison == BLP_BARE && measure_of(literal).kind == MEASURE_BEFORE;
}

void statement_subject(struct buffer *out, const struct blp_clause *clause,
                       const struct blp_literal *literal)
{
    struct measure measure = measure_of(literal);
    if (is_sameness(literal)) {
        buffer_puts(out, measure.fields[0]);
    } else if (is_order(literal)) {
        blp_print_term(out, measure.values[0], NULL);
    } else if (words_is_field(clause, literal)) {
        buffer_puts(out, literal->atom.name.text);
    } else {
        buffer_puts(out, words_lack_article(clause, literal) ? "the " : "");
        words_for_column(out, clause, literal);
    }
}

static void describe_sameness(struct buffer *out, const struct blp_literal *literal,
                              const struct blp_pattern *pattern, bool negated)
{
    bool same = blp_pattern_matches(pattern, blp_boolean(true)) != negated;
    bool different = blp_pattern_matches(pattern, blp_boolean(false)) != negated;
    bool unknown = blp_pattern_matches(pattern, (struct blp_term){0}) != negated;
    buffer_printf(out, "%s %s",
                  same == different ? (same ? "comparable with" : "not comparable with")
                  : same            ? (unknown ? "not known to differ from" : "the same as")
                                    : (unknown ? "not known to be the same as" : "different from"),
                  measure_of(literal).fields[1]);
}

static void describe_order(struct buffer *out, const struct blp_literal *literal,
                           const struct blp_pattern *pattern, bool negated)
{
    struct measure measure = measure_of(literal);
    bool before = blp_pattern_matches(pattern, blp_boolean(true)) != negated;
    bool otherwise = blp_pattern_matches(pattern, blp_boolean(false)) != negated;
    buffer_puts(out, before == otherwise
                         ? (before ? "before or not before " : "not known to be before ")
                     : before ? "before "
                              : "not before ");
    blp_print_term(out, measure.values[1], NULL);
    buffer_printf(out, " in %s", measure.fields[0]);
}

void statement_test(struct buffer *out, const struct blp_literal *literal,
                    const struct blp_pattern *pattern, bool negated)
{
    const struct blp_term *values = NULL;
    size_t count = blp_pattern_values(pattern, &values);
    if (is_sameness(literal)) {
        describe_sameness(out, literal, pattern, negated);
    } else if (is_order(literal)) {
        describe_order(out, literal, pattern, negated);
    } else if (count > MOST_LISTED) {
        buffer_printf(out, "%s of %zu values such as ", negated ? "none" : "one", count);
        words_for_values(out, values, EXAMPLES_OF_MANY, "unknown");
    } else if (count > 0) {
        buffer_puts(out, negated ? "not " : "");
        words_for_values(out, values, count, "unknown");
    } else {
        words_for_pattern(out, literal, pattern);
    }
}

/* To a few digits, and more if it would otherwise seem to be outside its range. */
static double shorten(double value, const struct blp_pattern *range)
{
    for (int digits = VALUE_DIGITS; value != 0 && digits < MOST_DIGITS; digits++) {
        int places = digits - 1 - (int)floor(log10(fabs(value)));
        double shorter = number_round(value, places > 0 ? places : 0);
        if (isfinite(shorter) && blp_pattern_matches(range, blp_number(shorter))) {
            return shorter;
        }
    }
    return value;
}

void statement_value(struct buffer *out, const struct blp_literal *literal, struct blp_term value,
                     const struct blp_range *range)
{
    if (value.kind != BLP_NUMBER) {
        statement_test(out, literal, &(struct blp_pattern){BLP_MATCH_VALUE, .value = value}, false);
        return;
    }
    struct blp_pattern pattern = {.kind = BLP_MATCH_ANY};
    struct buffer bounds = {0};
    if (range != NULL) {
        pattern = (struct blp_pattern){BLP_MATCH_RANGE, .range = *range};
        words_for_pattern(&bounds, literal, &pattern);
    }
    size_t start = out->length;
    words_for_quantity(out, literal, shorten(value.number, &pattern));
    if (bounds.length > 0 && strcmp(bounds.data, out->data + start) != 0) {
        buffer_printf(out, " (%s)", bounds.data);
    }
    buffer_free(&bounds);
}

void range_narrow(struct blp_range *range, const struct blp_range *other)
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
