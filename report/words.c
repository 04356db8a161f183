#include "report/words.h"

#include <math.h>

#include "base/duration.h"
#include "base/number.h"
#include "base/text.h"
#include "blp/print.h"
#include "features/measure.h"
#include "report/members.h"
#include "situation/names.h"

/* Of a set's values. */
enum { MOST_NAMED = 5 };

enum { NO_HISTORY = -1 };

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

static int history_of(const struct blp_literal *literal)
{
    if (literal->subject != BLP_OF_AGGREGATE || literal->aggregate.body.count < 2) {
        return NO_HISTORY;
    }
    const struct blp_literal *last =
        &literal->aggregate.body.literals[literal->aggregate.body.count - 1];
    return is_plain_atom(last) && names_is_history(&last->atom)
               ? text_find(HISTORY_PREDICATES, last->atom.name.text)
               : NO_HISTORY;
}

static void describe_value(struct buffer *out, const struct blp_literal *literal)
{
    const struct blp_aggregate *aggregate = &literal->aggregate;
    static const char *const histories[] = {
        "number of earlier situations with this ",
        "number of anomalies in the last eight situations with this ",
        "share of earlier anomalies with this "};
    const struct blp_body *body = &aggregate->body;
    int history = history_of(literal);
    buffer_puts(out, aggregate->kind == BLP_MIN      ? "lowest "
                     : aggregate->kind == BLP_MAX_OF ? "highest "
                                                     : "");
    buffer_puts(out, history >= 0 ? histories[history] : "");
    print_path(out, body, body->count - (history >= 0));
}

static void describe_measure(struct buffer *out, const struct measure *measure)
{
    if (measure->kind == MEASURE_STATISTIC) {
        statistic_describe(out, &measure->statistic);
    } else if (measure->kind == MEASURE_BEFORE) {
        blp_print_term(out, measure->values[0], NULL);
        buffer_puts(out, " before ");
        blp_print_term(out, measure->values[1], NULL);
        buffer_printf(out, " in %s", measure->fields[0]);
    } else if (measure->kind == MEASURE_LABEL_AGE) {
        buffer_puts(out, "number of situations since the latest one with a label");
    } else if (measure->kind == MEASURE_LATEST_ANOMALIES) {
        buffer_printf(out,
                      measure->number == 1 ? "number of anomalies in the latest %g label"
                                           : "number of anomalies in the latest %g labels",
                      measure->number);
    } else {
        measure_name(out, measure);
    }
}

static bool is_simple(const struct blp_clause *clause, const struct blp_literal *literal)
{
    return literal->comparison == BLP_BARE && !literal->negated && clause->head.arity == 1;
}

static bool follows_links(const struct blp_clause *clause, const struct blp_literal *literal)
{
    return is_simple(clause, literal) && literal->subject == BLP_OF_AGGREGATE &&
           literal->aggregate.kind <= BLP_THE &&
           is_a_chain(&literal->aggregate.body, clause->head.args[0]);
}

static bool describe_members(struct buffer *out, const struct blp_clause *clause,
                             const struct blp_literal *literal)
{
    return is_simple(clause, literal) && literal->subject == BLP_OF_AGGREGATE &&
           words_for_members(out, &literal->aggregate, clause->head.args[0]);
}

bool words_is_field(const struct blp_clause *clause, const struct blp_literal *literal)
{
    return is_simple(clause, literal) && literal->subject == BLP_OF_ATOM &&
           literal->atom.arity == 1 && measure_of(literal).kind == MEASURE_NONE &&
           blp_term_equal(literal->atom.args[0], clause->head.args[0]);
}

bool words_lack_article(const struct blp_clause *clause, const struct blp_literal *literal)
{
    enum measure_kind kind = is_simple(clause, literal) ? measure_of(literal).kind : MEASURE_NONE;
    struct buffer unused = {0};
    bool is_of_members =
        !follows_links(clause, literal) && describe_members(&unused, clause, literal);
    buffer_free(&unused);
    return is_of_members || kind == MEASURE_LABEL_AGE || kind == MEASURE_LATEST_ANOMALIES ||
           (follows_links(clause, literal) &&
            (literal->aggregate.kind != BLP_THE || history_of(literal) != NO_HISTORY));
}

void words_for_column(struct buffer *out, const struct blp_clause *clause,
                      const struct blp_literal *literal)
{
    struct measure measure = measure_of(literal);
    if (is_simple(clause, literal) && measure.kind != MEASURE_NONE) {
        describe_measure(out, &measure);
    } else if (words_is_field(clause, literal)) {
        blp_print_term(out, literal->atom.name, NULL);
    } else if (!follows_links(clause, literal)) {
        if (!describe_members(out, clause, literal)) {
            blp_print_literal(out, literal, clause->variables, NULL);
        }
    } else if (literal->aggregate.kind == BLP_COUNT) {
        describe_count(out, &literal->aggregate.body);
    } else {
        describe_value(out, literal);
    }
}

static enum statistic_kind statistic_of(const struct blp_literal *literal)
{
    struct measure measure = measure_of(literal);
    return measure.kind == MEASURE_STATISTIC ? measure.statistic.is.kind : STAT_NONE;
}

static bool is_count(const struct blp_literal *literal)
{
    enum statistic_kind statistic = statistic_of(literal);
    return (literal->subject == BLP_OF_AGGREGATE && literal->aggregate.kind == BLP_COUNT) ||
           measure_of(literal).kind == MEASURE_LATEST_ANOMALIES ||
           history_of(literal) == TIMES_SEEN || history_of(literal) == RECENT_ANOMALIES ||
           statistic == STAT_DISTINCT || statistic == STAT_MEETINGS;
}

void words_for_quantity(struct buffer *out, const struct blp_literal *literal, double number)
{
    enum statistic_unit unit = history_of(literal) == ANOMALY_RATE
                                   ? UNIT_SHARE
                                   : STATISTIC_FORMS[statistic_of(literal)].unit;
    if (unit == UNIT_SECONDS) {
        duration_describe(out, number);
    } else if (unit == UNIT_SHARE && fabs(number) <= 1) {
        number_print(out, number_round(100 * number, 2));
        buffer_put(out, '%');
    } else if (unit == UNIT_METRES && fabs(number) >= 1000) {
        number_print(out, number_round(number / 1000, 2));
        buffer_puts(out, " km");
    } else {
        number_print(out, number);
        buffer_puts(out, unit == UNIT_METRES ? " m" : unit == UNIT_METRES_A_SECOND ? " m/s" : "");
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

void words_for_values(struct buffer *out, const struct blp_term *values, size_t count,
                      const char *unknown)
{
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
        const struct blp_term *values = NULL;
        size_t count = blp_pattern_values(pattern, &values);
        words_for_values(out, values, count, "?");
        return;
    }
    if (is_count(literal) && range->high >= 0) {
        describe_whole_range(out, range);
        return;
    }
    if (!isinf(range->low)) {
        buffer_puts(out, range->includes_low ? "at least " : "over ");
        words_for_quantity(out, literal, range->low);
    }
    if (!isinf(range->high)) {
        buffer_printf(out, "%s%s", isinf(range->low) ? "" : " and ",
                      range->includes_high ? "at most " : "under ");
        words_for_quantity(out, literal, range->high);
    }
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
