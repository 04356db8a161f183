#include "formats/csv/layout.h"

#include <ctype.h>
#include <strings.h>

#include "formats/csv/header.h"

enum { SAMPLED_ROWS = 40 };

struct outline {
    size_t line, width, filled, names;
    bool comment, annotation;
};

static size_t sample(struct input ahead, char delimiter, const struct columns *columns,
                     struct outline *rows)
{
    struct row row;
    struct error ignored;
    row_init(&row, delimiter);
    size_t count = 0;
    size_t most_names = 0;
    enum input_result result = INPUT_ITEM;
    while (count < SAMPLED_ROWS && result != INPUT_END) {
        if ((result = row_read(&row, &ahead, &ignored)) != INPUT_ITEM) {
            continue;
        }
        bool annotation = row_is_annotation(&row);
        bool comment = row.is_marked && !row_names_zeek_fields(&row);
        header_unmark(&row, columns);
        size_t names = 0;
        for (size_t j = 0; most_names < columns->named.count && j < row.starts.count; j++) {
            names += columns_names(columns, row_cell(&row, j));
        }
        most_names = names > most_names && !comment ? names : most_names;
        /* Of a block of comments that name no column, only the last can be the header. */
        count -= comment && count > 0 && rows[count - 1].comment && rows[count - 1].names == 0;
        rows[count++] =
            (struct outline){row.line, row.starts.count, row.filled, names, comment, annotation};
    }
    row_free(&row);
    return count;
}

static size_t count_of_width(const struct outline *rows, size_t count, size_t width)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += rows[i].width == width;
    }
    return found;
}

static size_t usual_width(const struct outline *rows, size_t count)
{
    size_t width = 0;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t found = count_of_width(rows, count, rows[i].width);
        width = found >= most ? rows[i].width : width;
        most = found >= most ? found : most;
    }
    return width;
}

/* The header names the most columns that the options do, and failing that is the first row that is
 * no title. The search ends where the data has plainly begun. */
static size_t find_header(const struct outline *rows, size_t count, size_t width)
{
    size_t best = 0;
    size_t best_merit = 0;
    for (size_t i = 0, full_rows = 0; i < count && full_rows < 2; i++) {
        bool title = rows[i].annotation || (width > 1 && rows[i].filled == 1) ||
                     ((rows[i].comment || 2 * rows[i].filled <= width) && rows[i].width != width);
        size_t merit =
            4 * rows[i].names + (title ? 0 : 2) + (rows[i].names > 0 && !rows[i].comment);
        best = merit > best_merit ? i : best;
        best_merit = merit > best_merit ? merit : best_merit;
        full_rows += width > 2 && rows[i].filled == width && !rows[i].comment;
    }
    return best;
}

static struct layout try_delimiter(struct input ahead, char delimiter,
                                   const struct columns *columns, size_t given_width)
{
    struct outline rows[SAMPLED_ROWS];
    size_t count = sample(ahead, delimiter, columns, rows);
    struct layout layout = {delimiter, .usual_width = usual_width(rows, count)};
    if (given_width > 0) {
        layout.header_line = ahead.line;
        layout.rows_below = count;
        layout.names = layout.usual_width == given_width ? given_width + 1 : 0;
    } else if (count > 0) {
        size_t header = find_header(rows, count, layout.usual_width);
        layout.header_line = rows[header].line;
        layout.names = rows[header].names;
        layout.usual_width = rows[header].width > 1 ? layout.usual_width : 1;
        layout.rows_below =
            count_of_width(rows + header + 1, count - header - 1, layout.usual_width);
    }
    return layout;
}

static bool is_better(struct layout one, struct layout other)
{
    if (one.names != other.names) {
        return one.names > other.names;
    }
    if (one.usual_width <= 1 || other.usual_width <= 1) {
        return one.usual_width > other.usual_width && one.usual_width > 1;
    }
    return one.rows_below != other.rows_below ? one.rows_below > other.rows_below
                                              : one.usual_width > other.usual_width;
}

/* Excel's first line, as in sep=; */
static char declared_delimiter(struct input *ahead)
{
    const char *text = NULL;
    size_t length = 0;
    struct error ignored;
    if (input_line(ahead, &text, &length, &ignored) != INPUT_ITEM) {
        return '\0';
    }
    size_t quote = length > 0 && text[0] == '"';
    bool declares = length >= quote + 5 && strncasecmp(text + quote, "sep=", 4) == 0 &&
                    text[quote + 4] != '"' && (unsigned char)text[quote + 4] < 0x80;
    return (char)(declares ? text[quote + 4] : '\0');
}

struct layout layout_find(const struct input *ahead, const struct columns *columns,
                          size_t given_width)
{
    struct input below = *ahead;
    char declared = declared_delimiter(&below);
    if (declared != '\0') {
        return try_delimiter(below, declared, columns, given_width);
    }
    struct layout best = try_delimiter(*ahead, ',', columns, given_width);
    for (const char *other = ";\t|"; *other != '\0'; other++) {
        if (memchr(ahead->bytes.data, *other, ahead->bytes.length) != NULL) {
            struct layout layout = try_delimiter(*ahead, *other, columns, given_width);
            best = is_better(layout, best) ? layout : best;
        }
    }
    return best;
}

bool layout_is_arff(struct input ahead)
{
    const char *text = NULL;
    size_t length = 0;
    struct error ignored;
    while (input_line(&ahead, &text, &length, &ignored) == INPUT_ITEM) {
        if (length > 0 && text[0] != '%') {
            return strncasecmp(text, "@relation", strlen("@relation")) == 0;
        }
    }
    return false;
}

static bool is_total(const char *text)
{
    static const char *const words[] = {"total", "totals", "grand total", "subtotal",
                                        "sum",   "summe",  "gesamt"};
    int first = (unsigned char)text[0] | 0x20;
    for (size_t i = 0; (first == 't' || first == 'g' || first == 's') && i < COUNT_OF(words); i++) {
        size_t length = words[i][0] == first ? strlen(words[i]) : 0;
        if (length > 0 && strncasecmp(text, words[i], length) == 0 &&
            text[length + (text[length] == ':')] == '\0') {
            return true;
        }
    }
    return false;
}

bool layout_is_remark(const struct row *row, size_t width)
{
    size_t first = 0;
    while (row_cell(row, first)[0] == '\0') {
        first++;
    }
    const char *text = row_cell(row, first);
    if (width > 1 && row->filled == 1 && first == 0 && strchr(text, ' ') != NULL) {
        return strpbrk(text, "aeiouAEIOU") != NULL; /* words, and not a date with a time */
    }
    return is_total(text) || (row->starts.count != width && !isdigit((unsigned char)text[0]) &&
                              strpbrk(text, "#:*") != NULL);
}

bool layout_ends_in_remarks(struct input ahead, char delimiter, size_t width)
{
    struct row row;
    struct error ignored;
    row_init(&row, delimiter);
    enum input_result result = INPUT_ITEM;
    do {
        result = row_read(&row, &ahead, &ignored);
    } while (result == INPUT_ITEM && layout_is_remark(&row, width));
    row_free(&row);
    return result == INPUT_END && !ahead.is_partial;
}
