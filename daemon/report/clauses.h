/* The candidate's clauses for an operator, and how they differ from the approved model's. Both
 * write one member, which is null if a model is missing. */
#ifndef DAEMON_REPORT_CLAUSES_H
#define DAEMON_REPORT_CLAUSES_H

#include "daemon/json/write.h"
#include "learner/monitor/report.h"

void clauses_to_json(struct json *json, const struct report *report);
void changes_to_json(struct json *json, const struct report *report);

#endif
