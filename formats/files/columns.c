#include "formats/files/columns.h"

#include <strings.h>

#include "base/text.h"
#include "base/unicode.h"
#include "config/config.h"
#include "situation/codes.h"
#include "situation/entities.h"

const struct option_spec COLUMN_OPTIONS[] = {
    {"label", "COLUMN", "the column of labels, or '' for none (default: label)", false},
    {"positive", "VALUE", "the label of an anomaly (default: 1, true or yes)", false},
    {"negative", "VALUE", "the label of a normal situation; any other is an anomaly", false},
    {"id", "COLUMN", "the column of ids", false},
    {"time", "COLUMN", "the column of times", false},
    {"ignore", "COLUMNS", "columns to leave out, separated by commas", true},
    {"category", "COLUMNS", "columns whose numbers are codes, separated by commas", true},
    {"entity", "COLUMNS", "categories whose history counts, separated by commas", true},
    {"header", "NAMES", "the columns of a CSV file that has no header, separated by commas", false},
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

static bool read_options(struct columns *columns, const struct arguments *arguments,
                         struct error *error)
{
    columns->label_given = arguments_get(arguments, "label") != NULL;
    columns->id_given = arguments_get(arguments, "id") != NULL;
    columns->header = arguments_get(arguments, "header");
    columns->positive = arguments_get(arguments, "positive");
    columns->negative = arguments_get(arguments, "negative");
    columns->time_format = arguments_get(arguments, "time-format");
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
    if (good && columns->positive != NULL && columns->negative != NULL &&
        strcasecmp(columns->positive, columns->negative) == 0) {
        return FAIL(error, ERROR_BAD_REQUEST, "--positive and --negative name the same label");
    }
    return good &&
           (columns->header == NULL || columns->header[strspn(columns->header, ", ")] != '\0' ||
            FAIL(error, ERROR_BAD_REQUEST, "--header names no column"));
}

bool columns_init(struct columns *columns, const struct arguments *arguments, struct error *error)
{
    *columns = (struct columns){0};
    if (arguments_get(arguments, "label") == NULL) {
        name_column(columns, "label", ROLE_LABEL);
    }
    return read_options(columns, arguments, error);
}

bool columns_init_feed(struct columns *columns, const struct arguments *arguments,
                       struct error *error)
{
    *columns = (struct columns){.is_feed = true};
    bool good = read_options(columns, arguments, error);
    if (!columns->label_given && !columns_names(columns, "label")) {
        name_column(columns, "label", ROLE_LABEL);
    }
    if (!columns->id_given && !columns_names(columns, "id")) {
        name_column(columns, "id", ROLE_ID);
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
    /* A feed asks for every field of every message, and most names differ at once. */
    if (((left[0] | right[0]) & 0x80) == 0 && (left[0] | 0x20) != (right[0] | 0x20)) {
        return false;
    }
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

/* Whether `name` goes on from `path` with a dot. */
static bool is_within(const char *name, const char *path)
{
    bool within = false;
    for (const char *dot = name; !within && (dot = strchr(dot, '.')) != NULL; dot++) {
        char start[CONFIG_TEXT_BYTES];
        size_t length =
            (size_t)(dot - name) < sizeof start ? (size_t)(dot - name) : sizeof start - 1;
        *(char *)mempcpy(start, name, length) = '\0';
        within = is_same_name(start, path);
    }
    return within;
}

bool columns_name_within(const struct columns *columns, const char *path)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        if (is_within(columns->named.items[i].name, path)) {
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
            bool is_default = named->role == ROLE_LABEL && !columns->label_given;
            return FAIL(error, ERROR_BAD_REQUEST,
                        "there is no column \"%s\" for --%s; the nearest is \"%s\"%s", named->name,
                        ROLE_OPTIONS[named->role],
                        names[0] != NULL ? nearest_in(names, named->name) : "",
                        is_default ? "; to score rows without labels, use send --label ''" : "");
        }
    }
    return true;
}

bool columns_are_met(const struct columns *columns)
{
    bool met = (columns->positive == NULL || columns->positive_met) &&
               (columns->negative == NULL || columns->negative_met);
    for (size_t i = !columns->label_given; i < columns->named.count; i++) {
        met = met && columns->named.items[i].found;
    }
    return met;
}

bool columns_check_labels(struct columns *columns, struct error *error)
{
    bool by_positive = columns->positive != NULL;
    const char *named = by_positive ? columns->positive : columns->negative;
    bool met = by_positive ? columns->positive_met : columns->negative_met;
    const char *first = columns->other_labels[0];
    const char *second = columns->other_labels[1];
    if (named != NULL && !met && second[0] != '\0') {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "no row has the label \"%s\" of --%s; there are \"%s\" and \"%s\"", named,
                    by_positive ? "positive" : "negative", first, second);
    }
    if (by_positive && second[0] != '\0') {
        warnings_add(&columns->warnings,
                     "every label but \"%.40s\" is read as normal, \"%.40s\" and \"%.40s\" too; if "
                     "only one is normal, name it with --negative in place of --positive",
                     named, first, second);
    } else if (!by_positive && named != NULL && !met && first[0] != '\0') {
        warnings_add(&columns->warnings,
                     "no row has the label \"%.40s\" of --negative, so all are anomalies: they "
                     "have \"%.40s\"",
                     named, first);
    }
    return true;
}

/* The links to the values of one --entity column, as they are found. */
struct links {
    const char *column;
    struct arena *arena;
    VEC(struct blp_fact) facts;
};

static bool is_id(const struct columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->named.count; i++) {
        const struct named_column *named = &columns->named.items[i];
        if (named->role == ROLE_ID && is_same_name(named->name, name)) {
            return true;
        }
    }
    return false;
}

/* `path` is "" for the data itself. The items of an array share its path. */
static void find_links(struct links *links, const struct datum *parent, const char *path)
{
    for (size_t i = 0; i < parent->count; i++) {
        const struct datum *item = &parent->items[i];
        const char *own = item->key != NULL
                              ? entity_role(path[0] != '\0' ? path : NULL, item->key, links->arena)
                              : path;
        if (item->kind == DATUM_VALUE && is_same_name(own, links->column)) {
            VEC_PUSH(&links->facts, code_link(own, item->value, links->arena));
        } else if (item->kind == DATUM_ARRAY ||
                   (item->kind == DATUM_OBJECT && is_within(links->column, own))) {
            find_links(links, item, own);
        }
    }
}

void columns_link_entities(const struct columns *columns, struct arena *arena,
                           struct situation *situation)
{
    struct links links = {.arena = arena};
    for (size_t i = 0; i < columns->named.count; i++) {
        if (columns->named.items[i].role != ROLE_ENTITY) {
            continue;
        }
        links.column = columns->named.items[i].name;
        if (situation->id != NULL && is_id(columns, links.column)) { /* so it has left the data */
            VEC_PUSH(&links.facts, code_link(links.column, blp_symbol(situation->id), arena));
        } else {
            find_links(&links, &situation->data, "");
        }
    }
    situation_add_facts(situation, links.facts.items, links.facts.count, arena);
    free(links.facts.items);
}
