/* Answers that are read from the database, on the writer's thread. */
#ifndef DAEMON_WORK_READS_H
#define DAEMON_WORK_READS_H

#include "daemon/work/job.h"
#include "formats/json/write.h"

/* Fills the reply of a job whose kind starts with JOB_READ. */
void reads_answer(struct store *store, struct job *job);

/* The members of a `model` reply. */
void model_to_json(struct json *json, const struct record *model, bool live);

/* The members of the report on the request's snapshot, with the detector's past. */
bool reads_present_report(struct store *store, uint32_t detector,
                          const struct report_request *request, struct json *json,
                          struct error *error);

#endif
