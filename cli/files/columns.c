#include "cli/files/columns.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/files/words.h"
#include "daemon/json/situation.h"

const struct option_spec COLUMN_OPTIONS[] = {
    {"label", "COLUMN", "the column of labels (default: label)", false},
    {"positive", "VALUE", "the label of an anomaly (default: 1, true or yes)", false},
    {"id", "COLUMN", "the column of ids", false},
    {"time", "COLUMN", "the column of times", false},
    {"ignore", "COLUMNS", "columns to leave out, separated by commas", true},
    {"category", "COLUMNS", "columns whose numbers are codes, separated by commas", true},
    {"entity", "COLUMNS", "categories whose history counts, separated by commas", true},
    {"decimal", "MARK", "point or comma (default: as the file shows)", false},
    {"dates", "ORDER", "dmy or mdy, for dates like 01/02/2026 (default: as the file shows)", false},
    {0},
};

static const char *const ROLE_OPTIONS[] = {"",       "label",    "id",     "time",
                                           "ignore", "category", "entity", NULL};

static void name_column(struct columns *columns, const char *name, size_t length,
                        enum column_role role)
{
    for (; length > 0 && name[0] == ' '; length--) {
        name++;
    }
    while (length > 0 && name[length - 1] == ' ') {
        length--;
    }
    if (length > 0) {
        char *copy = mem_alloc(length + 1, 1);
        VEC_PUSH(&columns->named, (struct named_column){memcpy(copy, name, length), role, false});
    }
}

/* Gives 1 or 2, or 0 if the option is absent. */
static bool read_choice(const struct arguments *arguments, const char *option, const char *first,
                        const char *second, int *choice, struct error *error)
{
    const char *value = arguments_get(arguments, option);
    *choice = value != NULL ? text_find((const char *const[]){first, second, NULL}, value) + 1 : 0;
    return value == NULL || *choice > 0 ||
           FAIL(error, ERROR_BAD_REQUEST, "--%s takes %s or %s", option, first, second);
}

bool columns_init(struct columns *columns, const struct arguments *arguments, struct error *error)
{
    *columns = (struct columns){.label_given = arguments_get(arguments, "label") != NULL,
                                .positive = arguments_get(arguments, "positive")};
    if (!columns->label_given) {
        name_column(columns, "label", strlen("label"), ROLE_LABEL);
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        int role = text_find(ROLE_OPTIONS, arguments->options.items[i].name);
        for (const char *list = arguments->options.items[i].value; role > 0 && *list != '\0';) {
            size_t length = strcspn(list, role >= ROLE_IGNORED ? "," : "");
            name_column(columns, list, length, (enum column_role)role);
            list += length + (list[length] != '\0');
        }
    }
    int mark = 0;
    int order = 0;
    bool good = read_choice(arguments, "decimal", "point", "comma", &mark, error) &&
                read_choice(arguments, "dates", "dmy", "mdy", &order, error);
    columns->decimal = (enum marks)mark;
    columns->date_order = (enum date_order)order;
    return good;
}

void columns_free(struct columns *columns)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        free(columns->named.items[i].name);
    }
    free(columns->named.items);
}

bool columns_names(const struct columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        if (strcasecmp(columns->named.items[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

enum column_role columns_role(struct columns *columns, const char *name)
{
    enum column_role role = ROLE_FIELD;
    for (size_t i = 0; i < columns->named.count; i++) {
        struct named_column *named = &columns->named.items[i];
        if (strcasecmp(named->name, name) == 0) {
            named->found = true;
            role = role == ROLE_FIELD || named->role < role ? named->role : role;
        }
    }
    return role == ROLE_ENTITY ? ROLE_CATEGORY : role;
}

bool columns_check(const struct columns *columns, bool needs_label, const char *const *names,
                   struct error *error)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        const struct named_column *named = &columns->named.items[i];
        if (!named->found && (named->role != ROLE_LABEL || needs_label)) {
            return FAIL(error, ERROR_BAD_REQUEST,
                        "there is no column \"%s\" for --%s; the nearest is \"%s\"", named->name,
                        ROLE_OPTIONS[named->role],
                        names[0] != NULL ? nearest_in(names, named->name) : "");
        }
    }
    return true;
}

bool cell_value(const char *text, enum column_role role, struct blp_term *value,
                struct error *error)
{
    double number = 0;
    /* 007 is a code, and so is a run of digits too long for a double to tell from its neighbour. */
    bool code = role == ROLE_CATEGORY || role == ROLE_ID ||
                (role == ROLE_FIELD && text[0] == '0' && isdigit((unsigned char)text[1]));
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

void columns_observe_time(struct columns *columns, const char *text)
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
    if (value.kind == BLP_SYMBOL && !number_parse(value.text, &number)) {
        situation->has_time = !word_is_missing(value.text) && !word_is_no_number(value.text);
        return !situation->has_time ||
               date_read(value.text, &columns->date_order, &situation->time_s, error);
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

bool columns_assign(struct columns *columns, enum column_role role, struct blp_term value,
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

bool columns_are_met(const struct columns *columns)
{
    bool met = columns->positive == NULL || columns->positive_met;
    for (size_t i = !columns->label_given; i < columns->named.count; i++) {
        met = met && columns->named.items[i].found;
    }
    return met;
}

bool columns_check_positive(const struct columns *columns, struct error *error)
{
    return columns->positive == NULL || columns->positive_met ||
           columns->other_labels[1][0] == '\0' ||
           FAIL(error, ERROR_BAD_REQUEST,
                "no row has the label \"%s\" of --positive; there are \"%s\" and \"%s\"",
                columns->positive, columns->other_labels[0], columns->other_labels[1]);
}

void columns_link_entities(const struct columns *columns, struct arena *arena,
                           struct situation *situation)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        for (size_t j = 0; columns->named.items[i].role == ROLE_ENTITY && j < situation->data.count;
             j++) {
            const struct datum *field = &situation->data.items[j];
            if (field->kind != DATUM_VALUE ||
                strcasecmp(field->key, columns->named.items[i].name) != 0) {
                continue;
            }
            struct blp_term args[] = {blp_symbol("this"), field->value};
            struct blp_fact *facts = arena_alloc(arena, situation->fact_count + 1, sizeof *facts);
            for (size_t k = 0; k < situation->fact_count; k++) {
                facts[k] = situation->facts[k];
            }
            facts[situation->fact_count++] = (struct blp_fact){
                {blp_symbol(field->key), arena_copy(arena, args, 2, sizeof *args), 2},
                blp_boolean(true)};
            situation->facts = facts;
            situation_sort_facts(situation);
        }
    }
}
