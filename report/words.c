#include "report/words.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "blp/print.h"
#include "features/measure.h"
#include "situation/names.h"

/* Of a set's values. */
enum { MOST_NAMED = 5, FEW_NAMED = 2 };
enum { VALUE_DIGITS = 4 };

static bool is_plain_atom(const struct blp_literal *literal)
{
    return literal->subject == BLP_OF_ATOM && !literal->negated;
}

/* The aggregates that the learner makes: links of two arguments, and then one fact. */
static bool is_a_chain(const struct blp_body *body, struct blp_term self)
{
    bool chain = body->count > 0;
    for (size_t i = 0; chain && i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        bool last = i + 1 == body->count;
        chain = is_plain_atom(literal) &&
                (literal->atom.arity == 2 || (last && literal->atom.arity == 1)) &&
                (literal->comparison == BLP_BARE || (last && literal->comparison == BLP_EQUAL)) &&
                blp_term_equal(literal->atom.args[0], i > 0 ? literal[-1].atom.args[1] : self);
    }
    return chain;
}

static void print_path(struct buffer *out, const struct blp_body *body, size_t links)
{
    for (size_t i = 0; i < links; i++) {
        buffer_puts(out, i > 0 ? "." : "");
        blp_print_term(out, body->literals[i].atom.name, NULL);
    }
}

static void describe_count(struct buffer *out, const struct blp_body *body)
{
    const struct blp_literal *last = &body->literals[body->count - 1];
    bool is_link = last->atom.arity == 2;
    struct blp_term value = is_link                         ? last->atom.args[1]
                            : last->comparison == BLP_EQUAL ? last->right
                                                            : blp_boolean(true);
    buffer_puts(out, "number of ");
    print_path(out, body, body->count - !is_link);
    if (!is_link) {
        buffer_puts(out, body->count > 1 ? " with " : "facts ");
        blp_print_term(out, last->atom.name, NULL);
    }
    if (value.kind != BLP_VARIABLE) {
        buffer_puts(out, " = ");
        blp_print_term(out, value, NULL);
    }
}

static void describe_value(struct buffer *out, const struct blp_aggregate *aggregate)
{
    static const char *const histories[] = {"number of earlier situations with this ",
                                            "anomalies in the last eight situations with this ",
                                            "share of earlier anomalies with this "};
    const struct blp_body *body = &aggregate->body;
    int history =
        body->count > 1 && names_is_history(&body->literals[body->count - 1].atom)
            ? text_find(HISTORY_PREDICATES, body->literals[body->count - 1].atom.name.text)
            : -1;
    buffer_puts(out, aggregate->kind == BLP_MIN      ? "lowest "
                     : aggregate->kind == BLP_MAX_OF ? "highest "
                                                     : "");
    buffer_puts(out, history >= 0 ? histories[history] : "");
    print_path(out, body, body->count - (history >= 0));
}

static void describe_measure(struct buffer *out, const struct measure *measure)
{
    if (measure->kind == MEASURE_LABEL_AGE) {
        buffer_puts(out, "situations since the latest one with a label");
    } else if (measure->kind == MEASURE_LATEST_ANOMALIES) {
        buffer_printf(out,
                      measure->number == 1 ? "anomalies in the latest %g label"
                                           : "anomalies in the latest %g labels",
                      measure->number);
    } else {
        measure_name(out, measure);
    }
}

void words_for_column(struct buffer *out, const struct blp_clause *clause,
                      const struct blp_literal *literal)
{
    bool simple = literal->comparison == BLP_BARE && !literal->negated && clause->head.arity == 1;
    struct measure measure = measure_of(literal);
    if (simple && measure.kind != MEASURE_NONE) {
        describe_measure(out, &measure);
    } else if (simple && literal->subject == BLP_OF_ATOM && literal->atom.arity == 1 &&
               blp_term_equal(literal->atom.args[0], clause->head.args[0])) {
        blp_print_term(out, literal->atom.name, NULL);
    } else if (!simple || literal->subject != BLP_OF_AGGREGATE ||
               !is_a_chain(&literal->aggregate.body, clause->head.args[0])) {
        blp_print_literal(out, literal, clause->variables, NULL);
    } else if (literal->aggregate.kind == BLP_COUNT) {
        describe_count(out, &literal->aggregate.body);
    } else {
        describe_value(out, &literal->aggregate);
    }
}

static void describe_whole_range(struct buffer *out, const struct blp_range *range)
{
    double first = fmax(0, range->includes_low ? ceil(range->low) : floor(range->low) + 1);
    double last = range->includes_high ? floor(range->high) : ceil(range->high) - 1;
    number_print(out, first);
    if (isinf(last)) {
        buffer_puts(out, " or more");
    } else if (last != first) {
        buffer_puts(out, " to ");
        number_print(out, last);
    }
}

static void describe_values(struct buffer *out, const struct blp_pattern *pattern,
                            const char *unknown)
{
    const struct blp_term *values = NULL;
    size_t count = blp_pattern_values(pattern, &values);
    size_t named = count > MOST_NAMED + 1 ? MOST_NAMED : count;
    for (size_t i = 0; i < named; i++) {
        buffer_puts(out, i == 0 ? "" : i + 1 < count ? ", " : " or ");
        if (values[i].kind == BLP_UNKNOWN) {
            buffer_puts(out, unknown);
        } else {
            blp_print_term(out, values[i], NULL);
        }
    }
    if (named < count) {
        buffer_printf(out, " or %zu others", count - named);
    }
}

void words_for_pattern(struct buffer *out, const struct blp_literal *literal,
                       const struct blp_pattern *pattern)
{
    const struct blp_range *range = &pattern->range;
    if (pattern->kind != BLP_MATCH_RANGE) {
        describe_values(out, pattern, "?");
        return;
    }
    if (((literal->subject == BLP_OF_AGGREGATE && literal->aggregate.kind == BLP_COUNT) ||
         measure_of(literal).kind == MEASURE_LATEST_ANOMALIES) &&
        range->high >= 0) {
        describe_whole_range(out, range);
        return;
    }
    if (!isinf(range->low)) {
        buffer_puts(out, range->includes_low ? "at least " : "over ");
        number_print(out, range->low);
    }
    if (!isinf(range->high)) {
        buffer_printf(out, "%s%s", isinf(range->low) ? "" : " and ",
                      range->includes_high ? "at most " : "under ");
        number_print(out, range->high);
    }
}

void words_for_test(struct buffer *out, const struct blp_literal *literal,
                    const struct blp_pattern *pattern, bool negated)
{
    const struct blp_term *values = NULL;
    size_t count = blp_pattern_values(pattern, &values);
    if (count > MOST_NAMED + 1) {
        struct blp_set few = {values, .count = FEW_NAMED};
        buffer_printf(out, "%s of %zu values such as ", negated ? "none" : "one", count);
        describe_values(out, &(struct blp_pattern){BLP_MATCH_SET, .set = &few}, "unknown");
        return;
    }
    buffer_puts(out, negated ? "not " : "");
    if (pattern->kind == BLP_MATCH_RANGE) {
        words_for_pattern(out, literal, pattern);
    } else {
        describe_values(out, pattern, "unknown");
    }
}

/* To a few digits, and more if it would otherwise seem to be outside its range. */
static double shorten(double value, const struct blp_pattern *range)
{
    for (int digits = VALUE_DIGITS; value != 0 && digits < 15; digits++) {
        int places = digits - 1 - (int)floor(log10(fabs(value)));
        double shorter = number_round(value, places > 0 ? places : 0);
        if (isfinite(shorter) && blp_pattern_matches(range, blp_number(shorter))) {
            return shorter;
        }
    }
    return value;
}

void words_for_value(struct buffer *out, const struct blp_literal *literal, struct blp_term value,
                     const struct blp_range *range)
{
    if (value.kind != BLP_NUMBER) {
        describe_values(out, &(struct blp_pattern){BLP_MATCH_VALUE, .value = value}, "unknown");
        return;
    }
    struct blp_pattern pattern = {.kind = BLP_MATCH_ANY};
    struct buffer bounds = {0};
    if (range != NULL) {
        pattern = (struct blp_pattern){BLP_MATCH_RANGE, .range = *range};
        words_for_pattern(&bounds, literal, &pattern);
    }
    size_t start = out->length;
    number_print(out, shorten(value.number, &pattern));
    if (bounds.length > 0 && strcmp(bounds.data, out->data + start) != 0) {
        buffer_printf(out, " (%s)", bounds.data);
    }
    buffer_free(&bounds);
}

void words_for_share(struct buffer *out, double share)
{
    if (share > 0 && share < 0.005) {
        buffer_puts(out, "under 1%");
    } else if (share < 1 - 1e-9 && share >= 0.995) {
        buffer_puts(out, "over 99%");
    } else {
        buffer_printf(out, "%.0f%%", 100 * share);
    }
}
