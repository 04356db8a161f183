/* What the operator should do, most urgent first. */
#ifndef REPORT_ADVICE_H
#define REPORT_ADVICE_H

#include "formats/json/write.h"
#include "report/input.h"

/* Writes the member `advice`, a list of sentences. Commands stand between backticks. */
void advice_to_json(struct json *json, const struct report_input *input);

#endif
