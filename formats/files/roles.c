#include "formats/files/roles.h"

#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "base/unicode.h"
#include "formats/files/words.h"
#include "formats/situation.h"

/* Whether the label is the one that an option names. */
static bool is_named(struct blp_term value, const char *text, const char *named)
{
    double number = 0;
    if (named == NULL) {
        return false;
    }
    if (value.kind == BLP_NUMBER && number_parse(named, &number)) {
        return value.number == number;
    }
    return strcasecmp(text, named) == 0 || unicode_equal(text, named) ||
           (word_truth(text) != TRUTH_NEITHER && word_truth(text) == word_truth(named));
}

static void note_other_label(struct columns *columns, const char *text)
{
    const char *first = columns->other_labels[0];
    char *other = columns->other_labels[first[0] != '\0'];
    if (other[0] == '\0' && strncasecmp(first, text, sizeof columns->other_labels[0] - 1) != 0 &&
        (word_truth(text) == TRUTH_NEITHER || word_truth(text) != word_truth(first))) {
        snprintf(other, sizeof columns->other_labels[0], "%s", text);
    }
}

static bool judge_label(struct columns *columns, struct blp_term value, const char *text,
                        enum label *label, struct error *error)
{
    if (columns->positive == NULL && columns->negative == NULL) {
        *label = word_truth(text) == TRUTH_YES ? LABEL_ANOMALY : LABEL_NORMAL;
        return word_truth(text) != TRUTH_NEITHER ||
               FAIL(error, ERROR_BAD_REQUEST,
                    "the label \"%.40s\" is not 1, 0, true, false, yes or no; name the anomalies' "
                    "label with --positive, or the normal one with --negative",
                    text);
    }
    if (is_named(value, text, columns->positive)) {
        columns->positive_met = true;
        *label = LABEL_ANOMALY;
    } else if (is_named(value, text, columns->negative)) {
        columns->negative_met = true;
        *label = LABEL_NORMAL;
    } else if (columns->positive != NULL && columns->negative != NULL) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the label \"%.40s\" is neither that of --positive nor that of --negative",
                    text);
    } else if (columns->negative != NULL && strcmp(text, columns->other_labels[0]) != 0 &&
               word_hash_folded(text) == word_hash_folded(columns->negative)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the label \"%.40s\" is nearly \"%.40s\" of --negative, but would be an "
                    "anomaly; spell it one way",
                    text, columns->negative);
    } else {
        note_other_label(columns, text);
        *label = columns->positive != NULL ? LABEL_NORMAL : LABEL_ANOMALY;
    }
    return true;
}

static bool read_label(struct columns *columns, struct blp_term value, enum label *label,
                       struct error *error)
{
    if (value.kind != BLP_NUMBER) {
        return judge_label(columns, value, value.text, label, error);
    }
    if (value.number == 0 || value.number == 1) {
        return judge_label(columns, value, value.number == 1 ? "1" : "0", label, error);
    }
    struct buffer text = {0};
    number_print(&text, value.number);
    bool good = judge_label(columns, value, text.data, label, error);
    buffer_free(&text);
    return good;
}

/* A label such as "1,0" or "1.0" is a number. "-" is a gap, unless --positive allows any word or
 * --negative names it. */
static struct blp_term plain_label(const struct columns *columns, struct blp_term value)
{
    if (value.kind != BLP_SYMBOL) {
        return value;
    }
    struct numeral numeral = numeral_read(value.text);
    if (numeral.marks != MARK_NONE && numeral.unit == NULL) {
        double number = strchr(value.text, ',') != NULL ? numeral.with_comma : numeral.with_point;
        return isfinite(number) &&
                       numeral.marks != (strchr(value.text, ',') ? MARK_POINT : MARK_COMMA)
                   ? blp_number(number)
                   : value;
    }
    bool gap = word_is_missing(value.text) ||
               (columns->positive == NULL && strcasecmp(value.text, "none") != 0 &&
                word_is_no_number(value.text) && !is_named(value, value.text, columns->negative));
    return gap ? (struct blp_term){0} : value;
}

void role_observe_time(struct columns *columns, const char *text)
{
    double number = 0;
    if (number_parse(text, &number)) {
        columns->times_are_counts =
            columns->times_are_counts || !date_from_digits(number, &(double){0});
    } else if (date_observe(text, &columns->date_order)) {
        columns->met_swappable_date = true;
    }
}

static bool read_time(struct columns *columns, struct blp_term value, struct situation *situation,
                      struct error *error)
{
    double number = value.kind == BLP_NUMBER ? value.number : 0;
    const char *format = columns->time_format;
    if (format != NULL || (value.kind == BLP_SYMBOL && !number_parse(value.text, &number))) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.17g", number);
        const char *text = value.kind == BLP_SYMBOL ? value.text : digits;
        situation->has_time = !word_is_missing(text) && !word_is_no_number(text);
        situation->zone = timestamp_zone(text);
        bool good =
            !situation->has_time ||
            (format != NULL ? date_read_as(text, format, &situation->time_s, error)
                            : date_read(text, &columns->date_order, &situation->time_s, error));
        situation->time_s = timestamp_capped(situation->time_s);
        return good;
    }
    if (!columns->has_timed && number > 36526 && number < 54789) { /* the years 2000 to 2049 */
        warnings_add(&columns->warnings,
                     "the time %.15g is read as seconds; if it is a spreadsheet's count of days, "
                     "save the column as dates",
                     number);
    }
    double date_s = 0;
    bool is_count = !date_from_digits(number, &date_s);
    if (is_count && columns->has_timed && !columns->times_are_counts) {
        return FAIL(error, ERROR_BAD_REQUEST, "%.15g is not a date like those before it", number);
    }
    columns->has_timed = true;
    columns->times_are_counts = columns->times_are_counts || is_count;
    return time_from_term(blp_number(columns->times_are_counts ? number : date_s), situation,
                          error);
}

bool role_assign(struct columns *columns, enum column_role role, struct blp_term value,
                 struct arena *arena, struct situation *situation, struct error *error)
{
    value = role == ROLE_LABEL ? plain_label(columns, value) : value;
    if (value.kind == BLP_UNKNOWN) {
        return true;
    }
    switch (role) {
    case ROLE_LABEL:
        return read_label(columns, value, &situation->label, error);
    case ROLE_ID:
        return id_from_term(value, arena, &situation->id, error);
    case ROLE_TIME:
        return read_time(columns, value, situation, error);
    default:
        return true;
    }
}
