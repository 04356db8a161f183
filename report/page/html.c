#include "report/page/html.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

static void put_text(struct buffer *out, const char *text)
{
    char *printable = mem_text(text != NULL ? text : "");
    text_make_printable(printable);
    for (const char *at = printable; *at != '\0'; at++) {
        if (strchr("&<>\"'", *at) != NULL) {
            buffer_printf(out, "&#%d;", *at);
        } else {
            buffer_put(out, *at);
        }
    }
    free(printable);
}

static void put_count(struct buffer *out, double count)
{
    char digits[320];
    int length = snprintf(digits, sizeof digits, "%.0f", fabs(count));
    for (int i = 0; i < length; i++) {
        buffer_puts(out, i > 0 && (length - i) % 3 == 0 ? "," : "");
        buffer_put(out, digits[i]);
    }
}

static void put_rounded(struct buffer *out, double value, int digits)
{
    number_print(out,
                 value != 0 ? number_round(value, digits - 1 - (int)floor(log10(fabs(value)))) : 0);
}

static void put_number(struct buffer *out, char form, double value)
{
    if (!isfinite(value)) {
        buffer_puts(out, form == 'c' ? "0" : "–");
    } else if (form == 'n') {
        put_count(out, value);
    } else if (form == 'c' || form == 'i') {
        buffer_printf(out, "%.*f", form == 'c', value);
    } else if (form == 'p') {
        put_rounded(out, 100 * value, value > 0.9995 ? 5 : value >= 0.01 ? 3 : 2);
        buffer_put(out, '%');
    } else {
        put_rounded(out, value, 3);
    }
}

void html(struct buffer *out, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *slot; (slot = strchr(markup, '{')) != NULL; markup = slot + strlen("{t}")) {
        buffer_append(out, markup, (size_t)(slot - markup));
        if (slot[1] == 't') {
            put_text(out, va_arg(arguments, const char *));
        } else {
            put_number(out, slot[1], va_arg(arguments, double));
        }
    }
    buffer_puts(out, markup);
    va_end(arguments);
}

void html_query_value(struct buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if (isalnum((unsigned char)*text) || strchr("-._~", *text) != NULL) {
            buffer_put(out, *text);
        } else {
            buffer_printf(out, "%%%02X", (unsigned char)*text);
        }
    }
}
