#include "formats/files/columns.h"

#include <strings.h>

#include "base/text.h"
#include "base/unicode.h"
#include "config/config.h"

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
    {"time-format", "FORMAT", "the form of times, as for strptime (default: the usual ones)",
     false},
    {0},
};

static const char *const ROLE_OPTIONS[] = {"",       "label",    "id",     "time",
                                           "ignore", "category", "entity", NULL};

static void name_column(struct columns *columns, const char *name, enum column_role role)
{
    size_t length = strlen(name);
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

static void name_columns(struct columns *columns, const char *list, enum column_role role)
{
    char *name = mem_alloc(strlen(list) + 1, 1);
    while (config_list_next(&list, name)) {
        name_column(columns, name, role);
    }
    free(name);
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
                                .positive = arguments_get(arguments, "positive"),
                                .time_format = arguments_get(arguments, "time-format")};
    if (!columns->label_given) {
        name_column(columns, "label", ROLE_LABEL);
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        int role = text_find(ROLE_OPTIONS, arguments->options.items[i].name);
        if (role >= ROLE_IGNORED) {
            name_columns(columns, arguments->options.items[i].value, (enum column_role)role);
        } else if (role > 0) {
            name_column(columns, arguments->options.items[i].value, (enum column_role)role);
        }
    }
    int mark = 0;
    int order = 0;
    bool good = read_choice(arguments, "decimal", "point", "comma", &mark, error) &&
                read_choice(arguments, "dates", "dmy", "mdy", &order, error);
    columns->decimal = (enum marks)mark;
    columns->date_order = (enum date_order)order;
    if (good && columns->time_format != NULL && strstr(columns->time_format, "%Z") != NULL) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "--time-format cannot read a zone's name; use %%z for an offset, or write UTC");
    }
    return good;
}

void columns_free(struct columns *columns)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        free(columns->named.items[i].name);
    }
    free(columns->named.items);
}

bool columns_check_options(const struct arguments *arguments, struct error *error)
{
    struct columns columns;
    bool good = columns_init(&columns, arguments, error);
    columns_free(&columns);
    return good;
}

static bool is_same_name(const char *left, const char *right)
{
    return strcasecmp(left, right) == 0 || unicode_equal(left, right);
}

bool columns_names(const struct columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        if (is_same_name(columns->named.items[i].name, name)) {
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
        if (is_same_name(named->name, name)) {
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
                !is_same_name(field->key, columns->named.items[i].name)) {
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
