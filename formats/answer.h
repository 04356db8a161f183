/* Answers of the engine as JSON, for the daemon and for blpctl. */
#ifndef FORMATS_ANSWER_H
#define FORMATS_ANSWER_H

#include "blp/infer/query.h"
#include "formats/json/write.h"

/* Both write members into an open object. */
void posterior_to_json(struct json *json, const struct blp_answer *answer);
/* Whatever the query asked for: `reasons`, `graphviz`, both or neither. */
void explanation_to_json(struct json *json, const struct blp_query *query,
                         const struct blp_answer *answer);

/* A blp_reason_reader that writes an item into an open array. */
void reason_to_json(void *json, const struct blp_reason *reason);

#endif
