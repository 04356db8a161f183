/* The subscribe op. */
#include "base/text.h"
#include "daemon/ops/request.h"

const char *const TOPIC_NAMES[TOPIC_COUNT] = {"alarms",   "audits",  "structures",
                                              "verdicts", "service", "novel"};

/* The singular will do, since that is what the events are called. */
static bool read_topic(const cJSON *item, unsigned *topics, struct error *error)
{
    if (!cJSON_IsString(item)) {
        return FAIL(error, ERROR_BAD_REQUEST, "\"topics\" must be an array of strings");
    }
    size_t length = strlen(item->valuestring);
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        if (length + 1 >= strlen(TOPIC_NAMES[topic]) &&
            strncmp(TOPIC_NAMES[topic], item->valuestring, length) == 0) {
            *topics |= 1U << topic;
            return true;
        }
    }
    return FAIL(error, ERROR_BAD_REQUEST,
                "unknown topic \"%.80s\"; there are alarms, audits, novel, structures, verdicts "
                "and service",
                item->valuestring);
}

bool op_subscribe(struct request *request, struct error *error)
{
    const cJSON *list = json_member(request->json, "topics");
    unsigned topics = list == NULL ? (1U << TOPIC_COUNT) - 1 : 0;
    if (request->client->subscriber == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "subscribe works only on the socket");
    }
    if (list != NULL && !cJSON_IsArray(list)) {
        return JSON_WRONG_TYPE(list, "an array of strings", error);
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        if (!read_topic(item, &topics, error)) {
            return false;
        }
    }
    events_subscribe(&request->server->subscribers, request->client->subscriber,
                     request->detector->number, topics);
    struct json json = reply_begin(request->out, request->tag);
    json_begin_array(&json, "topics");
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        if (topics >> topic & 1) {
            json_text(&json, NULL, TOPIC_NAMES[topic]);
        }
    }
    json_end_array(&json);
    reply_end(&json);
    return true;
}
