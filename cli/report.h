/* The report in plain words. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <cjson/cJSON.h>

/* Each line starts with `prefix`. */
void report_show(const cJSON *report, const char *prefix);

#endif
