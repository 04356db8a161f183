#include "formats/csv/header.h"

#include <strings.h>

#include "base/text.h"
#include "formats/situation.h"

void header_unmark(struct row *row, const struct columns *columns)
{
    const char *first = row_cell(row, 0);
    size_t mark = strspn(first, "# ");
    if (row_names_zeek_fields(row)) {
        VEC_REMOVE(&row->starts, 0);
        row->filled--;
    } else if (row->is_marked && first[mark] != '\0' && !columns_names(columns, first)) {
        row->starts.items[0] += mark;
    }
}

static int compare_columns(const void *left, const void *right)
{
    const struct csv_column *first = left;
    const struct csv_column *second = right;
    int order = strcmp(first->name, second->name);
    return order != 0 ? order
                      : (first->position > second->position) - (first->position < second->position);
}

/* The second "kg" becomes "kg.1", as in pandas. Unless an option names it so, it has the role of
 * the first. */
static void rename_twins(struct header *header, struct columns *columns)
{
    struct buffer name = {0};
    VEC_SORT(&header->columns, compare_columns);
    for (size_t first = 0, i = 1; i < header->columns.count; i++) {
        struct csv_column *column = &header->columns.items[i];
        const char *original = header->columns.items[first].name;
        if (original[0] == '\0' || strcmp(column->name, original) != 0) {
            first = i;
            continue;
        }
        buffer_truncate(&name, 0);
        buffer_printf(&name, "%s.%zu", original, i - first);
        column->name = arena_text(&header->names, name.data, name.length);
        enum column_role role = columns_role(columns, column->name);
        column->role = role != ROLE_FIELD ? role : column->role;
        if (role == ROLE_FIELD && column->role != ROLE_IGNORED) {
            warnings_add(&columns->warnings,
                         "two columns are named \"%.80s\", so column %zu is read as \"%.90s\"",
                         original, column->position + 1, column->name);
        }
    }
    buffer_free(&name);
    VEC_SORT(&header->columns, compare_columns);
}

/* A cell that no header would have, or NULL. */
static const char *sign_of_data(const struct row *row, const struct columns *columns)
{
    const char *sign = NULL;
    for (size_t i = 0; i < row->starts.count; i++) {
        const char *text = row_cell(row, i);
        if (columns_names(columns, text)) {
            return NULL;
        }
        if (sign == NULL && (numeral_read(text).marks != MARK_NONE ||
                             (columns->positive != NULL && strcmp(text, columns->positive) == 0) ||
                             (columns->negative != NULL && strcmp(text, columns->negative) == 0))) {
            sign = text;
        }
    }
    return sign;
}

static bool check_options(const struct header *header, const struct row *row,
                          const struct columns *columns, struct error *error)
{
    const char **names = mem_alloc(header->columns.count + 1, sizeof *names);
    for (size_t i = 0; i < header->columns.count; i++) {
        names[header->columns.items[i].position] = header->columns.items[i].name;
    }
    bool good = columns_check(columns, columns->needs_labels, names, error);
    free(names);
    const char *sign = good || columns->header != NULL ? NULL : sign_of_data(row, columns);
    if (sign != NULL) {
        error_set(error, ERROR_BAD_REQUEST,
                  "the file seems to have no header: this row has the value \"%.40s\", and no "
                  "column that the options name; name the columns with --header A,B,C",
                  sign);
    }
    return good;
}

static bool check_column(const struct header *header, size_t at, struct error *error)
{
    const struct csv_column *column = &header->columns.items[at];
    if (at > 0 && column->role != ROLE_IGNORED && strcmp(column[-1].name, column->name) == 0) {
        return FAIL(error, ERROR_BAD_REQUEST, "two columns would be named \"%.80s\"; rename one",
                    column->name);
    }
    for (size_t i = 0; column->role > ROLE_FIELD && column->role < ROLE_IGNORED && i < at; i++) {
        if (header->columns.items[i].role == column->role) {
            return FAIL(error, ERROR_BAD_REQUEST,
                        "columns %zu and %zu are both named \"%.80s\", in some letter case, and "
                        "only one can be the label, id or time; rename one",
                        header->columns.items[i].position + 1, column->position + 1,
                        header->columns.items[i].name);
        }
    }
    return strlen(column->name) <= SITUATION_MAX_KEY_BYTES ||
           FAIL(error, ERROR_LIMIT, "the name of column %zu is over the limit of %d bytes",
                column->position + 1, SITUATION_MAX_KEY_BYTES);
}

bool header_take(struct header *header, struct row *row, struct columns *columns,
                 struct error *error)
{
    header->cells = row->starts.count;
    for (size_t i = 0; i < row->starts.count; i++) {
        buffer_append(&header->text, row_cell(row, i), strlen(row_cell(row, i)) + 1);
    }
    header_unmark(row, columns);
    for (size_t i = 0; i < row->starts.count; i++) {
        const char *name = arena_text(&header->names, row_cell(row, i), strlen(row_cell(row, i)));
        /* A column without a name is a row index that a library added, or a trailing comma. */
        enum column_role role = name[0] != '\0' ? columns_role(columns, name) : ROLE_IGNORED;
        VEC_PUSH(&header->columns, (struct csv_column){name, i, .role = role});
    }
    rename_twins(header, columns);
    bool good = check_options(header, row, columns, error);
    for (size_t i = 0; good && i < header->columns.count; i++) {
        good = check_column(header, i, error);
    }
    return good;
}

bool header_is_repeated(const struct header *header, const struct row *row)
{
    const char *name = header->text.data;
    bool same = row->starts.count == header->cells;
    for (size_t i = 0; same && i < row->starts.count; i++) {
        same = name[0] == row_cell(row, i)[0] && strcmp(name, row_cell(row, i)) == 0;
        name += same ? strlen(name) + 1 : 0;
    }
    return same;
}

void header_free(struct header *header)
{
    free(header->columns.items);
    buffer_free(&header->text);
    arena_free(&header->names);
}
