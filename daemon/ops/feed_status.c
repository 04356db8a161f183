#include "daemon/ops/feed_status.h"

#include "base/timestamp.h"

const char *const FEED_STATE_NAMES[FEED_STATES] = {"down", "refused", "paused", "live"};
const char *const FEED_OUTCOME_NAMES[FEED_OUTCOMES] = {"accepted", "duplicates", "refused"};

void feed_statuses_to_json(struct json *json, const feed_statuses *feeds)
{
    json_begin_array(json, "feeds");
    for (size_t i = 0; i < feeds->count; i++) {
        const struct feed_status *feed = feeds->items[i];
        json_begin_object(json, NULL);
        json_text(json, "name", feed->config->name);
        json_text(json, "op", FEED_OP_NAMES[feed->config->op]);
        json_text(json, "topic", feed->config->topic);
        json_text(json, "state", FEED_STATE_NAMES[feed->state]);
        json_text(json, "problem", feed->problem);
        json_whole(json, "received", feed->received);
        for (size_t outcome = 0; outcome < FEED_OUTCOMES; outcome++) {
            json_whole(json, FEED_OUTCOME_NAMES[outcome], feed->outcomes[outcome]);
        }
        json_text(json, "last_error",
                  feed->outcomes[OUTCOME_REFUSED] > 0 ? error_code_name(feed->last_error) : NULL);
        if (feed->received > 0) {
            json_time(json, "last_message", feed->last_message_s);
        } else {
            json_text(json, "last_message", NULL);
        }
        json_end_object(json);
    }
    json_end_array(json);
}
