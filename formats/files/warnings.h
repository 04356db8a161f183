/* What is worth saying of a file that loads. Zero-initialise. */
#ifndef FORMATS_FILES_WARNINGS_H
#define FORMATS_FILES_WARNINGS_H

#include "formats/json/write.h"

enum { WARNINGS_SHOWN = 8 };

struct warnings {
    size_t count; /* with those not shown */
    char texts[WARNINGS_SHOWN][256];
};

__attribute__((format(printf, 2, 3))) void warnings_add(struct warnings *warnings,
                                                        const char *format, ...);
/* To standard error. */
void warnings_print(const struct warnings *warnings, const char *command, const char *file);
/* As the member `warnings`. */
void warnings_to_json(const struct warnings *warnings, struct json *json);

#endif
