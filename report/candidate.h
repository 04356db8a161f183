/* The candidate's clauses, for an operator. */
#ifndef REPORT_CANDIDATE_H
#define REPORT_CANDIDATE_H

#include "formats/json/write.h"
#include "learner/monitor/report.h"

/* Writes the member `program`, which is null if there is no candidate. */
void candidate_to_json(struct json *json, const struct report *report);

#endif
