/* The header of a CSV file, and how rows measure up to it. */
#include "base/text.h"
#include "formats/csv/state.h"
#include "formats/situation.h"

bool csv_take_header(struct csv_reader *reader, struct error *error)
{
    const char **names = mem_alloc(reader->row.starts.count + 1, sizeof *names);
    for (size_t i = 0; i < reader->row.starts.count; i++) {
        names[i] = row_cell(&reader->row, i);
        buffer_append(&reader->header_text, names[i], strlen(names[i]) + 1);
        /* A column without a name is a row index that a library added, or a trailing comma. */
        enum column_role role =
            names[i][0] != '\0' ? columns_role(reader->columns, names[i]) : ROLE_IGNORED;
        VEC_PUSH(&reader->header, (struct csv_column){mem_text(names[i]), i, .role = role});
    }
    bool good = columns_check(reader->columns, reader->columns->needs_labels, names, error);
    free(names);

    VEC_SORT(&reader->header, text_compare);
    for (size_t i = 0; good && i < reader->header.count; i++) {
        const struct csv_column *column = &reader->header.items[i];
        if (i > 0 && column->role != ROLE_IGNORED && strcmp(column[-1].name, column->name) == 0) {
            return FAIL(error, ERROR_BAD_REQUEST, "two columns are named \"%.80s\"", column->name);
        }
        for (size_t j = 0; column->role > ROLE_FIELD && column->role < ROLE_IGNORED && j < i; j++) {
            if (reader->header.items[j].role == column->role) {
                return FAIL(error, ERROR_BAD_REQUEST,
                            "the columns \"%.80s\" and \"%.80s\" differ only in case",
                            reader->header.items[j].name, column->name);
            }
        }
        good = strlen(column->name) <= SITUATION_MAX_KEY_BYTES ||
               FAIL(error, ERROR_LIMIT, "the name of column %zu is over the limit of %d bytes",
                    column->position + 1, SITUATION_MAX_KEY_BYTES);
    }
    return good;
}

bool csv_repeats_header(const struct csv_reader *reader, const struct row *row)
{
    const char *name = reader->header_text.data;
    bool same = row->starts.count == reader->header.count;
    for (size_t i = 0; same && i < row->starts.count; i++) {
        same = name[0] == row_cell(row, i)[0] && strcmp(name, row_cell(row, i)) == 0;
        name += same ? strlen(name) + 1 : 0;
    }
    return same;
}

/* A delimiter may end every row but not the header, or the reverse. */
bool csv_fits_header(const struct csv_reader *reader, const struct row *row)
{
    size_t count = row->starts.count;
    bool fits = count == reader->header.count || count == reader->usual_width;
    for (size_t i = reader->header.count; fits && i < count; i++) {
        fits = row_cell(row, i)[0] == '\0';
    }
    for (size_t i = 0; fits && count < reader->header.count && i < reader->header.count; i++) {
        const struct csv_column *column = &reader->header.items[i];
        fits = column->position < count || column->name[0] == '\0';
    }
    return fits;
}
