/* The condition of the model in service, as the report, `status` and events give it. */
#ifndef REPORT_SERVICE_H
#define REPORT_SERVICE_H

#include "detector/condition.h"
#include "formats/json/write.h"

/* The members `service`, and `service_reasons`, a list of sentences. */
void service_to_json(struct json *json, const struct condition *condition);

/* The member `faults`. */
void faults_to_json(struct json *json, const fault_list *faults);

/* What stands between a field's name and how long it has been so. */
const char *fault_words(enum field_fault fault);

#endif
