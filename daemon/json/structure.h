/* Structures as JSON, for `history` and for `replay`. */
#ifndef DAEMON_JSON_STRUCTURE_H
#define DAEMON_JSON_STRUCTURE_H

#include "daemon/json/write.h"
#include "learner/learner.h"

void structure_to_json(struct json *json, const struct structure_record *record, uint64_t lifetime);

#endif
