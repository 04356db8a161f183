#include "learner/expert/domain.h"

#include "base/unicode.h"
#include "features/feature.h"
#include "learner/settings/log_odds.h"
#include <math.h>

enum { MOST_ROWS_COMPARED = 256 };

/* Rules and fields are compared in this form: on one line, and without the spaces at the ends or
 * around a + or =. */
static void print_plainly(struct buffer *out, const char *name)
{
    for (const char *at = name; *at != '\0';) {
        size_t spaces = strspn(at, " \n");
        bool is_padding =
            at == name || strchr("+=", at[-1]) != NULL || strchr("+=", at[spaces]) != NULL;
        for (size_t i = 0; !is_padding && i < spaces; i++) {
            buffer_put(out, ' ');
        }
        at += spaces;
        size_t length = strcspn(at, " \n");
        buffer_append(out, at, length);
        at += length;
    }
}

void domain_print_rule(struct buffer *text, enum domain_kind kind, const char *subject)
{
    buffer_printf(text, "%d\t", (int)kind);
    print_plainly(text, subject);
    buffer_put(text, '\n');
}

void domain_parse(domain *rules, const char *text)
{
    while (text[0] >= '0' && text[0] <= '0' + DOMAIN_LOWERS && text[1] == '\t') {
        size_t length = strcspn(text + 2, "\n");
        struct arena arena = {0};
        const char *subject = unicode_compose(arena_text(&arena, text + 2, length), &arena);
        VEC_PUSH(rules, (struct domain_rule){(enum domain_kind)(text[0] - '0'), mem_text(subject)});
        arena_free(&arena);
        text += 2 + length + (text[2 + length] != '\0');
    }
}

void domain_free(domain *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        free(rules->items[i].subject);
    }
    free(rules->items);
    *rules = (domain){0};
}

static bool covers(const char *field, size_t length, const char *name)
{
    struct buffer plain = {0};
    if (strpbrk(name, " \n") != NULL) {
        print_plainly(&plain, name);
        name = buffer_text(&plain);
    }
    bool covered =
        strncmp(field, name, length) == 0 &&
        (name[length] == '\0' || name[length] == '.' || (name[0] == '@' && name[length] == '('));
    buffer_free(&plain);
    return covered;
}

static bool any_covered(const char *field, size_t length, char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (covers(field, length, names[i])) {
            return true;
        }
    }
    return false;
}

static bool has_all(const char *joined, char *const *names, size_t count)
{
    bool all = true;
    for (const char *part = joined; all && *part != '\0';) {
        size_t length = strcspn(part, "+");
        all = any_covered(part, length, names, count);
        part += length + (part[length] != '\0');
    }
    return all || any_covered(joined, strlen(joined), names, count); /* a name may have a + in it */
}

bool domain_allows(const domain *rules, const struct model *model, const struct window *window,
                   const struct body *added)
{
    if (rules->count == 0) {
        return true;
    }
    VEC(char *) names = {0};
    for (size_t i = 0; i <= model->clauses.count; i++) {
        const struct body *body = i < model->clauses.count ? &model->clauses.items[i].body : added;
        for (size_t j = 0; j < body->count; j++) {
            const char *const *fields = NULL;
            for (size_t k =
                     feature_fields(window->columns.items[body->columns[j]].feature, &fields);
                 k-- > 0;) {
                VEC_PUSH(&names, (char *)fields[k]);
            }
        }
    }
    bool allowed = true;
    for (size_t i = 0; allowed && i < rules->count; i++) {
        allowed = rules->items[i].kind != DOMAIN_FORBIDDEN ||
                  !has_all(rules->items[i].subject, names.items, names.count);
    }
    free(names.items);
    return allowed;
}

/* Whether the rows ask the same of every other column, as far as can be told from their
 * overlapping. */
static bool overlap_elsewhere(const struct blp_table *table, size_t first, size_t second,
                              size_t except)
{
    bool overlap = true;
    for (size_t i = 0; overlap && i < table->columns; i++) {
        const struct blp_pattern *left = &table->patterns[first * table->columns + i];
        const struct blp_pattern *right = &table->patterns[second * table->columns + i];
        const struct blp_term *values = NULL;
        bool shared = left->kind == BLP_MATCH_ANY || right->kind == BLP_MATCH_ANY ||
                      (left->kind == BLP_MATCH_RANGE && right->kind == BLP_MATCH_RANGE &&
                       left->range.low < right->range.high && right->range.low < left->range.high);
        for (size_t k = blp_pattern_values(left, &values); !shared && k > 0; k--) {
            shared = blp_pattern_matches(right, values[k - 1]);
        }
        overlap = i == except || shared;
    }
    return overlap;
}

/* 1 if the earlier row has the value or the higher numbers and the later one does not, -1 for the
 * reverse, and otherwise 0. */
static int favours(const struct blp_pattern *earlier, const struct blp_pattern *later,
                   struct blp_term value)
{
    if (earlier->kind == BLP_MATCH_RANGE && later->kind == BLP_MATCH_RANGE) {
        return (earlier->range.low >= later->range.high) -
               (earlier->range.high <= later->range.low);
    }
    if (earlier->kind == BLP_MATCH_RANGE) {
        return later->kind == BLP_MATCH_ANY
                   ? (isinf(earlier->range.high) != 0) - (isinf(earlier->range.low) != 0)
                   : 0;
    }
    bool unknown = (earlier->kind == BLP_MATCH_VALUE && earlier->value.kind == BLP_UNKNOWN) ||
                   (later->kind == BLP_MATCH_VALUE && later->value.kind == BLP_UNKNOWN);
    return earlier->kind == BLP_MATCH_ANY || unknown ? 0
           : blp_pattern_matches(earlier, value)
               ? later->kind == BLP_MATCH_ANY || !blp_pattern_matches(later, value)
               : -blp_pattern_matches(later, value);
}

/* The subject's effect on the log-odds, summed over the pairs of rows that differ in it. */
static double effect(const struct clause *clause, const struct window *window, const char *subject)
{
    const struct blp_table *table = &clause->table;
    size_t rows = table->rows < MOST_ROWS_COMPARED ? table->rows : MOST_ROWS_COMPARED;
    double sum = 0;
    for (size_t at = 0; at < clause->body.count; at++) {
        const struct feature *feature = window->columns.items[clause->body.columns[at]].feature;
        size_t length = strcspn(subject, "=");
        while (subject[length] != '\0' && !covers(subject, length, feature->text.field)) {
            length += 1 + strcspn(subject + length + 1, "="); /* a name may have a = in it */
        }
        struct blp_term value = blp_symbol(subject[length] == '=' ? subject + length + 1 : "true");
        struct blp_term counted = feature_counted_value(feature);
        /* A count of members that have some other value is taken to count against this one. */
        double sign = counted.kind == BLP_SYMBOL && !blp_term_equal(counted, value) ? -1 : 1;
        for (size_t first = 0; covers(subject, length, feature->text.field) && first < rows;
             first++) {
            for (size_t second = first + 1; second < rows; second++) {
                double difference =
                    log_odds_within(clause->rows.items[first].shift, FURTHEST_PRINTED) -
                    log_odds_within(clause->rows.items[second].shift, FURTHEST_PRINTED);
                int side = favours(&table->patterns[first * table->columns + at],
                                   &table->patterns[second * table->columns + at], value);
                sum += side != 0 && overlap_elsewhere(table, first, second, at)
                           ? sign * side * difference
                           : 0;
            }
        }
    }
    return sum;
}

void domain_check(const domain *rules, const struct model *model, const struct window *window,
                  char *const *fields, size_t field_count, struct buffer *faults)
{
    static const char *const complaints[] = {"is forbidden but used", "is required but not used",
                                             "should raise the score but lowers it",
                                             "should lower the score but raises it"};
    for (size_t i = 0; i < rules->count; i++) {
        const struct domain_rule *rule = &rules->items[i];
        double sum = 0;
        for (size_t j = 0; rule->kind >= DOMAIN_RAISES && j < model->clauses.count; j++) {
            sum += effect(&model->clauses.items[j], window, rule->subject);
        }
        bool broken =
            rule->kind <= DOMAIN_REQUIRED
                ? has_all(rule->subject, fields, field_count) == (rule->kind == DOMAIN_FORBIDDEN)
                : (rule->kind == DOMAIN_RAISES ? sum < 0 : sum > 0);
        if (broken) {
            buffer_printf(faults, "%s%s %s", faults->length > 0 ? "; " : "", rule->subject,
                          complaints[rule->kind]);
        }
    }
}
