/* What the operator should do, most urgent first. */
#ifndef DAEMON_REPORT_ADVICE_H
#define DAEMON_REPORT_ADVICE_H

#include "daemon/json/write.h"
#include "daemon/report/dossier.h"

/* Writes the member `advice`, a list of sentences. Commands stand between backticks. */
void advice_to_json(struct json *json, const struct dossier *dossier);

#endif
