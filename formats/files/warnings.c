#include "formats/files/warnings.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void warnings_add(struct warnings *warnings, const char *format, ...)
{
    if (++warnings->count > WARNINGS_SHOWN) {
        snprintf(warnings->texts[WARNINGS_SHOWN - 1], sizeof warnings->texts[0], "and %zu more",
                 warnings->count - WARNINGS_SHOWN + 1);
        return;
    }
    char *text = warnings->texts[warnings->count - 1];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof warnings->texts[0], format, values);
    va_end(values);
    text_make_printable(text);
}

void warnings_print(const struct warnings *warnings, const char *command, const char *file)
{
    for (size_t i = 0; i < warnings->count && i < WARNINGS_SHOWN; i++) {
        fprintf(stderr, "blpctl %s: %s: warning: %s\n", command, file, warnings->texts[i]);
    }
}

void warnings_to_json(const struct warnings *warnings, struct json *json)
{
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < warnings->count && i < WARNINGS_SHOWN; i++) {
        json_text(json, NULL, warnings->texts[i]);
    }
    json_end_array(json);
}
