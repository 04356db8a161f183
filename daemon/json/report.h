/* The report as JSON. All write members into an open object. */
#ifndef DAEMON_JSON_REPORT_H
#define DAEMON_JSON_REPORT_H

#include "daemon/json/write.h"
#include "learner/monitor/report.h"

/* All but `structures`, which the caller has. Only breaches that end after `since` are listed. */
void report_to_json(struct json *json, const struct report *report, uint64_t since);
void bound_to_json(struct json *json, const struct vc_bound *bound);

#endif
