/* The queue op. */
#include "base/text.h"
#include "base/unicode.h"
#include "daemon/ops/request.h"

enum { DEFAULT_ITEMS = 100, MOST_ITEMS = 10000 };

bool op_queue(struct request *request, struct error *error)
{
    struct queue_range range = {request->detector->number, WHY_KINDS, .limit = DEFAULT_ITEMS};
    const cJSON *after = json_member(request->json, "after");
    const char *why = NULL;
    if (!json_read_whole(request->json, "limit", &range.limit, error) ||
        !json_read_text(request->json, "why", &why, error) ||
        !(cJSON_IsString(after) || json_read_whole(request->json, "after", &range.after, error))) {
        return false;
    }
    if (range.limit > MOST_ITEMS) {
        return FAIL(error, ERROR_LIMIT, "\"limit\" may be at most %d", MOST_ITEMS);
    }
    if (why != NULL && text_find(QUEUE_WHY_NAMES, why) < 0) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"why\" must be alarm, audit or novel, not \"%.80s\"", why);
    }
    range.why = why != NULL ? (enum queue_why)text_find(QUEUE_WHY_NAMES, why) : WHY_KINDS;
    range.after_id = after != NULL && cJSON_IsString(after)
                         ? mem_text(unicode_compose(after->valuestring, request->arena))
                         : NULL;
    request_defer(request, JOB_READ_QUEUE)->queue = range;
    return true;
}
