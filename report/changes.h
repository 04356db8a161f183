/* How the candidate differs from the approved model. */
#ifndef REPORT_CHANGES_H
#define REPORT_CHANGES_H

#include "formats/json/write.h"
#include "learner/monitor/report.h"

/* Writes the member `changes`, which is null if either model is missing. */
void changes_to_json(struct json *json, const struct report *report);

#endif
