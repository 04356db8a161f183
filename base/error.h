/* Why something failed: a code for programs and a message for people.
 * A function that can fail returns false or NULL and fills its last argument. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

enum error_code {
    ERROR_BAD_JSON,
    ERROR_BAD_REQUEST,
    ERROR_BAD_SETTING,
    ERROR_BAD_PROGRAM,
    ERROR_UNKNOWN_OP,
    ERROR_UNKNOWN_ID,
    ERROR_UNKNOWN_MODEL,
    ERROR_UNAUTHORIZED,
    ERROR_FORBIDDEN,
    ERROR_IMPOSSIBLE,
    ERROR_NOT_READY,
    ERROR_CONFLICT,
    ERROR_HUB_ONLY,
    ERROR_LIMIT,
    ERROR_IO,
    ERROR_DISK_FULL,
    ERROR_DAMAGED,
};

#define ERROR_CODES (ERROR_DAMAGED + 1)

struct error {
    enum error_code code;
    char message[512];
};

/* Messages quote users' text, so control characters and broken UTF-8 in them become '?'. */
__attribute__((format(printf, 3, 4))) void error_set(struct error *error, enum error_code code,
                                                     const char *format, ...);
/* Puts "place: " before the message. */
__attribute__((format(printf, 2, 3))) void error_locate(struct error *error, const char *format,
                                                        ...);
/* The code as the protocol spells it. */
const char *error_code_name(enum error_code code);

/* For `return FAIL(...)`. Macros, so that the analyser sees the false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_AT(...) (error_locate(__VA_ARGS__), false)

#endif
