/* Whole text files: settings, programs, facts, modes, examples and tokens. */
#ifndef CONFIG_TEXT_FILE_H
#define CONFIG_TEXT_FILE_H

#include "base/error.h"

/* The text as UTF-8 with LF line ends, or NULL. The caller frees it. "-" is standard input. */
char *read_text_file(const char *path, struct error *error);
/* Turns a message that starts with a place in a text into one that starts with the file. */
void error_in_file(struct error *error, const char *path);

#endif
