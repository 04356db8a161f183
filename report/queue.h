/* The queue as JSON. Both write members into an open object. */
#ifndef REPORT_QUEUE_H
#define REPORT_QUEUE_H

#include "formats/json/write.h"
#include "storage/queue.h"

/* The members `items` and `more`. */
void queue_to_json(struct json *json, const struct queue *queue);
/* The member `open`, from a count for each kind. */
void queue_counts_to_json(struct json *json, const uint64_t *counts);

#endif
