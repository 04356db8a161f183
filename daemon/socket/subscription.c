#include "daemon/socket/subscription.h"

#include <inttypes.h>

#include "daemon/socket/recycle.h"

const char *const TOPIC_NAMES[TOPIC_COUNT + 1] = {"alarms", "audits", "structures", "verdicts",
                                                  NULL};

void subscription_set(struct subscription *subscription, uint32_t detector, unsigned topics)
{
    uint64_t bit = UINT64_C(1) << detector;
    subscription->is_active = false;
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        uint64_t *detectors = &subscription->detectors[topic];
        *detectors = topics >> topic & 1 ? *detectors | bit : *detectors & ~bit;
        subscription->is_active = subscription->is_active || *detectors != 0;
    }
}

bool subscription_offer(struct subscription *subscription, enum topic topic, uint32_t detector,
                        const struct buffer *line, bool has_room)
{
    if (!(subscription->detectors[topic] >> detector & 1)) {
        return false;
    }
    if (subscription->dropped > 0 || !has_room) {
        subscription->dropped++;
        return false;
    }
    buffer_append(&subscription->events, line->data, line->length);
    return true;
}

void subscription_admit_drops(struct subscription *subscription)
{
    buffer_printf(&subscription->events, "{\"event\":\"dropped\",\"count\":%" PRIu64 "}\n",
                  subscription->dropped);
    subscription->dropped = 0;
}

void subscription_collect(struct subscription *subscription, struct buffer *out)
{
    if (subscription->events.length > 0) {
        buffer_append(out, subscription->events.data, subscription->events.length);
        recycle_buffer(&subscription->events);
    }
}

void subscription_free(struct subscription *subscription)
{
    buffer_free(&subscription->events);
}
