/* The parts of the report's JSON, each written into an open object. Private to report/. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report/json.h"

/* The member `advice`, a list of sentences. Commands stand between backticks. */
void advice_to_json(struct json *json, const struct report_input *input);
/* The member `program`, which is null if there is no candidate. */
void candidate_to_json(struct json *json, const struct report *report);
/* The member `changes`, which is null if either model is missing. */
void changes_to_json(struct json *json, const struct report *report);

#endif
