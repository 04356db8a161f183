/* The past as JSON. All write members into an open object. */
#ifndef REPORT_HISTORY_H
#define REPORT_HISTORY_H

#include "formats/json/write.h"
#include "storage/history.h"

/* `learned` counts the examples now, for the age of the current structure. */
void structures_to_json(struct json *json, const struct history *history, uint64_t learned);
void approvals_to_json(struct json *json, const approvals *list);
void history_to_json(struct json *json, const struct history *history, uint64_t learned);

#endif
