#include "formats/csv/cells.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "formats/files/words.h"

/* 007 is a code, and so is a run of digits too long for a double to tell from its neighbour. */
static bool is_code(const char *text, double number)
{
    return (word_has_leading_zero(text) || number >= 0x1p53) &&
           text[strspn(text, "0123456789")] == '\0';
}

bool cell_value(const char *text, enum column_role role, struct blp_term *value,
                struct error *error)
{
    double number = 0;
    bool code = role == ROLE_CATEGORY || role == ROLE_ID ||
                (role == ROLE_FIELD && word_has_leading_zero(text));
    if (!code && number_parse(text, &number) &&
        (fabs(number) < 0x1p53 || text[strspn(text, "0123456789")] != '\0')) {
        *value = blp_number(number);
        return isfinite(number) ||
               FAIL(error, ERROR_BAD_REQUEST, "the number %.40s is too large to be finite", text);
    }
    if (word_is_missing(text)) {
        *value = (struct blp_term){0};
    } else if (((text[0] | 0x20) == 't' && strcasecmp(text, "true") == 0) ||
               ((text[0] | 0x20) == 'f' && strcasecmp(text, "false") == 0)) {
        *value = blp_boolean(tolower((unsigned char)text[0]) == 't');
    } else {
        *value = blp_symbol(text);
    }
    return true;
}

/* Spares most cells the full reading: only one with three decimals can be in doubt. */
static bool observe_plain(struct cells *cells, const char *text)
{
    double number = 0;
    size_t length = number_scan(text, &number);
    if (length == 0 || text[length] != '\0') {
        return false;
    }
    const char *point = strchr(text, '.');
    if (point == NULL) {
        cells->has_bare_whole = true;
        cells->width = cells->width > 0 ? cells->width : length;
        cells->of_that_width += length == cells->width;
        cells->has_code = cells->has_code || is_code(text, number);
    } else if (text + length - point != 4 || cells->proving_point > 0) {
        cells->proving_point++;
    } else {
        return false;
    }
    cells->numbers++;
    return true;
}

void cells_observe(struct cells *cells, const char *text)
{
    if (observe_plain(cells, text) || word_is_missing(text) || word_is_no_number(text)) {
        return;
    }
    struct numeral numeral = numeral_read(text);
    if (numeral.marks == MARK_NONE) {
        enum truth truth = cells->truth_words == cells->words ? word_truth(text) : TRUTH_NEITHER;
        cells->words++;
        cells->truth_words += truth != TRUTH_NEITHER;
        if (truth != TRUTH_NEITHER && cells->truths[truth][0] == '\0') {
            snprintf(cells->truths[truth], sizeof cells->truths[truth], "%s", text);
        }
        return;
    }
    cells->numbers++;
    cells->unit = cells->unit != NULL ? cells->unit : numeral.unit;
    cells->has_two_units =
        cells->has_two_units || (numeral.unit != NULL && numeral.unit != cells->unit);
    cells->proving_point += numeral.marks == MARK_POINT;
    cells->proving_comma += numeral.marks == MARK_COMMA;
    if (numeral_is_ambiguous(&numeral)) {
        *(strchr(text, ',') != NULL ? &cells->has_doubtful_comma : &cells->has_doubtful_point) =
            true;
    } else if (numeral.marks == MARK_EITHER) {
        cells->has_bare_whole = true;
    }
}

enum marks cells_proven_mark(const struct cells *cells)
{
    if (cells->numbers <= cells->words || cells->proving_point + cells->proving_comma == 0) {
        return MARK_NONE;
    }
    return cells->proving_comma > cells->proving_point ? MARK_COMMA : MARK_POINT;
}

static enum marks choose_mark(const struct cells *cells, const struct file_habits *habits)
{
    enum marks own = habits->given != MARK_NONE ? habits->given : cells_proven_mark(cells);
    if (own != MARK_NONE) {
        return own;
    }
    if (habits->proven == MARK_POINT || habits->proven == MARK_COMMA) {
        /* Between commas, a list such as "1,2" elsewhere is no reason to read 1.234 as 1234. */
        bool doubt = habits->proven == MARK_COMMA && habits->delimiter == ',';
        return doubt && cells->has_doubtful_point ? MARK_NONE : habits->proven;
    }
    /* Beside 987, 1,234 is likely a count; beside others like it, a measurement. That is enough
     * only where the delimiter points the same way. */
    if (cells->has_doubtful_comma) {
        return habits->delimiter == ',' && cells->has_bare_whole ? MARK_POINT : MARK_NONE;
    }
    bool usual = habits->delimiter == ',' || (habits->delimiter != ';' && !cells->has_bare_whole);
    return cells->has_doubtful_point && usual ? MARK_POINT : MARK_NONE;
}

void cells_settle(struct cells *cells, const struct file_habits *habits)
{
    if (cells->has_code && cells_proven_mark(cells) == MARK_NONE) {
        cells->kind = CELLS_CODES;
    } else if (cells->has_two_units) {
        cells->kind = CELLS_TEXT;
    } else if (cells->numbers > cells->words) {
        cells->kind = CELLS_NUMBERS;
    } else if (cells->words > 0) {
        bool truths = cells->numbers == 0 && cells->truth_words == cells->words;
        cells->kind = truths ? CELLS_TRUTHS : CELLS_TEXT;
    }
    cells->mark = choose_mark(cells, habits);
    cells->reads_plainly =
        cells->kind == CELLS_NUMBERS && (cells->unit == NULL || cells->unit[0] != '%') &&
        (cells->mark == MARK_POINT ||
         (cells->mark == MARK_NONE && habits->delimiter == ',' && !cells->has_doubtful_point));
}

bool cells_are_in_doubt(const struct cells *cells)
{
    return cells->kind == CELLS_NUMBERS && cells->mark == MARK_NONE &&
           (cells->has_doubtful_point || cells->has_doubtful_comma);
}

bool cells_may_be_codes(const struct cells *cells)
{
    return cells->kind == CELLS_NUMBERS && cells->width > 1 &&
           cells->of_that_width == cells->numbers;
}

static bool refuse_code(const char *text, struct error *error)
{
    return FAIL(error, ERROR_BAD_REQUEST,
                "%.40s is a code, but the rows before it were read as numbers; name the column in "
                "--category",
                text);
}

static bool check_unit(struct cells *cells, const char *text, const char *unit, struct error *error)
{
    const char *usual = cells->unit != NULL ? cells->unit : "";
    bool percent = unit != NULL && unit[0] == '%';
    if (percent != (usual[0] == '%') || (unit != NULL && usual[0] != '\0' && unit != usual)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"%.40s\" is not in the column's unit, \"%s\"; use one unit, or name the "
                    "column in --category",
                    text, usual);
    }
    cells->unit = unit != NULL ? unit : cells->unit;
    return true;
}

static bool check_mark(struct cells *cells, const char *text, const struct numeral *numeral,
                       struct error *error)
{
    if (cells->mark == MARK_NONE && numeral_is_ambiguous(numeral)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"%.40s\" may be %.15g or %.15g; say which with --decimal point or --decimal "
                    "comma",
                    text, numeral->with_point, numeral->with_comma);
    }
    if (cells->mark == MARK_NONE && numeral->marks != MARK_EITHER && !cells->reads_plainly) {
        cells->mark = numeral->marks;
    }
    enum marks mark = cells->mark != MARK_NONE ? cells->mark : MARK_POINT;
    return (numeral->marks & mark) != 0 ||
           FAIL(error, ERROR_BAD_REQUEST,
                "\"%.40s\" does not fit the column's decimal %s; mend it, or give --decimal or "
                "--category",
                text, mark == MARK_POINT ? "point" : "comma");
}

static bool read_number(struct cells *cells, const char *text, struct blp_term *value,
                        struct error *error)
{
    struct numeral numeral = numeral_read(text);
    if (numeral.marks == MARK_NONE) {
        bool good = cell_value(word_is_no_number(text) ? "" : text, ROLE_FIELD, value, error);
        cells->doubt = value->kind == BLP_SYMBOL ? "the column holds numbers" : cells->doubt;
        return good;
    }
    if (is_code(text, numeral.with_point) && cells_proven_mark(cells) == MARK_NONE) {
        return refuse_code(text, error);
    }
    if (!check_unit(cells, text, numeral.unit, error) ||
        !check_mark(cells, text, &numeral, error)) {
        return false;
    }
    *value = blp_number(cells->mark == MARK_COMMA ? numeral.with_comma : numeral.with_point);
    return isfinite(value->number) ||
           FAIL(error, ERROR_BAD_REQUEST, "the number %.40s is too large to be finite", text);
}

static bool read_text(struct cells *cells, const char *text, struct blp_term *value,
                      struct error *error)
{
    if (cells->kind == CELLS_TEXT && cells->mark != MARK_NONE && strpbrk(text, ",.") != NULL) {
        struct numeral numeral = numeral_read(text);
        double number = cells->mark == MARK_COMMA ? numeral.with_comma : numeral.with_point;
        if ((numeral.marks & cells->mark) != 0 && numeral.unit == NULL &&
            !word_has_leading_zero(text) && isfinite(number)) {
            *value = blp_number(number);
            return true;
        }
    }
    enum truth truth = cells->kind == CELLS_TRUTHS ? word_truth(text) : TRUTH_NEITHER;
    if (truth != TRUTH_NEITHER && cells->truths[truth][0] != '\0') {
        text = cells->truths[truth];
    }
    if (cells->kind != CELLS_CODES && is_code(text, 0)) {
        cells->doubt = cells->numbers > 0 ? "other digits in the column are read as numbers" : NULL;
        cells->kind = cells->numbers > 0 ? cells->kind : CELLS_CODES;
    }
    if (cells->has_two_units && cells->doubt == NULL && cells->numbers > cells->words &&
        numeral_read(text).unit != NULL) {
        cells->doubt = "the column has more than one unit";
    }
    bool good =
        cell_value(text, cells->kind == CELLS_CODES ? ROLE_CATEGORY : ROLE_FIELD, value, error);
    cells->numbers += value->kind == BLP_NUMBER;
    return good;
}

bool cells_read(struct cells *cells, const struct file_habits *habits, const char *text,
                struct blp_term *value, struct error *error)
{
    double number = 0;
    if (cells->reads_plainly && !word_has_leading_zero(text) && number_parse(text, &number) &&
        fabs(number) < 0x1p53) {
        *value = blp_number(number);
        return true;
    }
    if (text[0] == '\0') {
        *value = (struct blp_term){0};
        return true;
    }
    if (cells->kind == CELLS_UNSEEN) {
        cells_observe(cells, text);
        cells_settle(cells, habits);
    }
    return (cells->kind == CELLS_NUMBERS ? read_number : read_text)(cells, text, value, error);
}
