/* The parts of the report's JSON, each written into an open object. Private to report/. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report/json.h"

/* The member `advice`, a list of sentences. Commands stand between backticks. */
void advice_to_json(struct json *json, const struct report_input *input);
/* The members `program` and `approved_program`, each null if there is no such model. */
void programs_to_json(struct json *json, const struct report *report);
/* Appends " --detector NAME", unless commands need none. */
void print_detector_option(struct buffer *out, const char *name, bool is_first);
/* The member `changes`, which is null if either model is missing. */
void changes_to_json(struct json *json, const struct report *report);

#endif
