#include "report/queue.h"

#include "report/history.h"

void queue_to_json(struct json *json, const struct queue *queue)
{
    json_begin_array(json, "items");
    for (size_t i = 0; i < queue->items.count; i++) {
        const struct queue_item *item = &queue->items.items[i];
        json_begin_object(json, NULL);
        decision_outline_to_json(json, &item->decision, item->why);
        decision_summary_to_json(json, &item->decision);
        json_end_object(json);
    }
    json_end_array(json);
    json_bool(json, "more", queue->more);
}

void queue_counts_to_json(struct json *json, const uint64_t *counts)
{
    json_begin_object(json, "open");
    for (size_t why = 0; why < WHY_KINDS; why++) {
        json_whole(json, QUEUE_WHY_NAMES[why], counts[why]);
    }
    json_end_object(json);
}
