#include "formats/files/roles.h"

#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "formats/files/words.h"
#include "formats/situation.h"

static bool read_label(struct columns *columns, struct blp_term value, enum label *label,
                       struct error *error)
{
    const char *positive = columns->positive;
    if (positive == NULL && value.kind == BLP_NUMBER && (value.number == 0 || value.number == 1)) {
        *label = value.number == 1 ? LABEL_ANOMALY : LABEL_NORMAL;
        return true;
    }
    struct buffer text = {0};
    double number = 0;
    if (value.kind == BLP_NUMBER) {
        number_print(&text, value.number);
    } else {
        buffer_puts(&text, value.text);
    }
    bool anomaly = word_truth(text.data) == TRUTH_YES;
    bool known = word_truth(text.data) != TRUTH_NEITHER;
    if (positive != NULL) {
        anomaly = value.kind == BLP_NUMBER && number_parse(positive, &number)
                      ? value.number == number
                      : strcasecmp(text.data, positive) == 0 ||
                            (known && word_truth(text.data) == word_truth(positive));
    } else if (!known) {
        error_set(error, ERROR_BAD_REQUEST,
                  "the label \"%.40s\" is not 1, 0, true, false, yes or no; name the anomalies' "
                  "label with --positive",
                  text.data);
    }
    columns->positive_met = columns->positive_met || anomaly;
    char *other = columns->other_labels[columns->other_labels[0][0] != '\0'];
    if (!anomaly && other[0] == '\0' && strncmp(columns->other_labels[0], text.data, 63) != 0) {
        snprintf(other, sizeof columns->other_labels[0], "%s", text.data);
    }
    buffer_free(&text);
    *label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL;
    return known || positive != NULL;
}

/* A label such as "1,0" or "1.0" is a number, and "-" is a gap unless --positive allows any word.
 */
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
                word_is_no_number(value.text));
    return gap ? (struct blp_term){0} : value;
}

void role_observe_time(struct columns *columns, const char *text)
{
    double number = 0;
    if (number_parse(text, &number)) {
        columns->times_are_counts = columns->times_are_counts || !date_is_digits(number);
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
        return !situation->has_time ||
               (format != NULL ? date_read_as(text, format, &situation->time_s, error)
                               : date_read(text, &columns->date_order, &situation->time_s, error));
    }
    if (!columns->has_timed && number > 36526 && number < 54789) { /* the years 2000 to 2049 */
        warnings_add(&columns->warnings,
                     "the time %.15g is read as seconds; if it is a spreadsheet's count of days, "
                     "save the column as dates",
                     number);
    }
    bool is_count = !date_is_digits(number);
    if (is_count && columns->has_timed && !columns->times_are_counts) {
        return FAIL(error, ERROR_BAD_REQUEST, "%.15g is not a date like those before it", number);
    }
    columns->has_timed = true;
    columns->times_are_counts = columns->times_are_counts || is_count;
    return time_from_term(blp_number(date_from_number(number, !columns->times_are_counts)),
                          situation, error);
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
