#include "daemon/transport/mqtt/subscriptions.h"

#include <mqtt_protocol.h>

#include "base/hash.h"
#include "daemon/system/journal.h"

enum { MOST_NUMBER = 268435455 }; /* that MQTT allows */

struct subscription *subscriptions_find(const subscriptions *list, const char *filter)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].filter, filter) == 0) {
            return &list->items[i];
        }
    }
    return NULL;
}

static bool is_wanted(const struct feeds *feeds, const char *filter)
{
    for (size_t i = 0; i < feeds->all.count; i++) {
        const struct feed *feed = feeds->all.items[i];
        if (feed->is_configured && strcmp(feed->config.topic, filter) == 0) {
            return true;
        }
    }
    return false;
}

static void refuse(struct subscription *subscription, const char *why)
{
    subscription->is_answered = subscription->is_refused = true;
    snprintf(subscription->problem, sizeof subscription->problem,
             "the broker refused the subscription: %s", why);
    journal(JOURNAL_WARNING, "MQTT: %s: %s", subscription->filter, subscription->problem);
}

/* A retained message comes only with a subscription that the session did not have, and so once. */
static void ask(struct subscription *subscription, struct mosquitto *client)
{
    *subscription = (struct subscription){subscription->filter, .number = subscription->number};
    mosquitto_property *properties = NULL;
    mosquitto_property_add_varint(&properties, MQTT_PROP_SUBSCRIPTION_IDENTIFIER,
                                  subscription->number);
    int status = mosquitto_subscribe_v5(client, &subscription->mid, subscription->filter, 1,
                                        MQTT_SUB_OPT_SEND_RETAIN_NEW, properties);
    mosquitto_property_free_all(&properties);
    if (status != MOSQ_ERR_SUCCESS) {
        refuse(subscription, mosquitto_strerror(status));
    }
}

void subscriptions_update(subscriptions *list, const struct feeds *feeds, struct mosquitto *client)
{
    for (size_t i = 0; i < feeds->all.count; i++) {
        const char *filter = feeds->all.items[i]->config.topic;
        if (feeds->all.items[i]->is_configured && subscriptions_find(list, filter) == NULL) {
            uint32_t number = (uint32_t)(1 + hash_bytes(filter, strlen(filter)) % MOST_NUMBER);
            VEC_PUSH(list, (struct subscription){mem_text(filter), .number = number});
        }
    }
    for (size_t i = 0; i < list->count;) {
        struct subscription *subscription = &list->items[i];
        if (!is_wanted(feeds, subscription->filter)) {
            mosquitto_unsubscribe(client, NULL, subscription->filter);
            free(subscription->filter);
            VEC_REMOVE(list, i);
            continue;
        }
        if (subscription->mid == 0 || subscription->is_refused) {
            ask(subscription, client);
        }
        i++;
    }
}

void subscriptions_note_answer(subscriptions *list, int mid, int granted)
{
    for (size_t i = 0; i < list->count; i++) {
        struct subscription *subscription = &list->items[i];
        if (subscription->mid != mid || subscription->is_answered) {
            continue;
        }
        subscription->is_answered = true;
        if (granted >= MQTT_RC_UNSPECIFIED) {
            refuse(subscription, mosquitto_reason_string(granted));
        } else if (granted == 0) {
            snprintf(subscription->problem, sizeof subscription->problem,
                     "the broker grants only QoS 0, so messages may be lost");
        }
    }
}

void subscriptions_reset(subscriptions *list)
{
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].mid = 0;
        list->items[i].is_answered = false;
    }
}

void subscriptions_free(subscriptions *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].filter);
    }
    free(list->items);
}

bool subscriptions_are_answered(const subscriptions *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (!list->items[i].is_answered) {
            return false;
        }
    }
    return true;
}

/* Where filters overlap, the broker may send a copy for each, and says which. A copy for a filter
 * of an earlier run goes by its topic alone, as it may be the only one. */
bool subscriptions_route(const subscriptions *list, const char *filter, const char *topic,
                         const uint32_t *numbers, size_t count)
{
    bool matches = false;
    bool is_anothers = false;
    mosquitto_topic_matches_sub(filter, topic, &matches);
    for (size_t i = 0; matches && i < list->count; i++) {
        for (size_t j = 0; j < count; j++) {
            if (numbers[j] == list->items[i].number && strcmp(list->items[i].filter, filter) == 0) {
                return true;
            }
            is_anothers = is_anothers || numbers[j] == list->items[i].number;
        }
    }
    return matches && !is_anothers;
}
