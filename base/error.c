#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void error_set(struct error *error, enum error_code code, const char *format, ...)
{
    char message[sizeof error->message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    text_make_printable(message);
    memcpy(error->message, message, strlen(message) + 1);
    error->code = code;
}

void error_locate(struct error *error, const char *format, ...)
{
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    error_set(error, error->code, "%s: %s", place, error->message);
}

const char *error_code_name(enum error_code code)
{
    static const char *const names[] = {
        [ERROR_BAD_JSON] = "bad_json",
        [ERROR_BAD_REQUEST] = "bad_request",
        [ERROR_BAD_SETTING] = "bad_setting",
        [ERROR_BAD_PROGRAM] = "bad_program",
        [ERROR_UNKNOWN_OP] = "unknown_op",
        [ERROR_UNKNOWN_ID] = "unknown_id",
        [ERROR_UNKNOWN_MODEL] = "unknown_model",
        [ERROR_UNAUTHORIZED] = "unauthorized",
        [ERROR_FORBIDDEN] = "forbidden",
        [ERROR_IMPOSSIBLE] = "impossible_evidence",
        [ERROR_NOT_READY] = "not_ready",
        [ERROR_HUB_ONLY] = "hub_only",
        [ERROR_CONFLICT] = "conflict",
        [ERROR_LIMIT] = "limit",
        [ERROR_IO] = "io",
        [ERROR_DISK_FULL] = "disk_full",
        [ERROR_DAMAGED] = "damaged",
    };
    return names[code];
}
