/* The report as JSON, from which its text and its page are made. All write members into an open
 * object. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "formats/json/write.h"
#include "report/input.h"

void report_to_json(struct json *json, const struct report_input *input);
/* What is stored at the end of each interval: no clauses, plots or earlier breaches. It needs only
 * the input's report and condition. */
void report_summary_to_json(struct json *json, const struct report_input *input);
/* Its name, and the option that commands need to reach it. */
void detector_to_json(struct json *json, const char *name, bool is_first);
void bound_to_json(struct json *json, const struct vc_bound *bound);
/* Adds a short text to an open array. */
__attribute__((format(printf, 2, 3))) void json_say(struct json *json, const char *format, ...);

#endif
