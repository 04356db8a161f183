/* The report for people. */
#ifndef CLI_SHOW_REPORT_H
#define CLI_SHOW_REPORT_H

#include <cjson/cJSON.h>

#include "base/error.h"

/* Each line starts with `prefix`. */
void report_show(const cJSON *report, const char *prefix);

/* Writes the page to a file, or to standard output if `path` is "-". */
bool report_save_page(const cJSON *report, const char *path, struct error *error);

#endif
