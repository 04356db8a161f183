/* The past as JSON. All write members into an open object. */
#ifndef REPORT_HISTORY_H
#define REPORT_HISTORY_H

#include "formats/json/write.h"
#include "storage/history.h"
#include "storage/queue.h"

/* What every list of decisions has. `why` is WHY_KINDS for none. */
void decision_outline_to_json(struct json *json, const struct decision *decision,
                              enum queue_why why);
/* It needs the input and the reasons. */
void decision_summary_to_json(struct json *json, const struct decision *decision);

/* `learned` counts the examples now, for the age of the current structure. */
void structures_to_json(struct json *json, const struct history *history, uint64_t learned);
void approvals_to_json(struct json *json, const approvals *list);
void history_to_json(struct json *json, const struct history *history, uint64_t learned);

#endif
