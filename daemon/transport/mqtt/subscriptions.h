/* Keeps the session's subscriptions in step with the feeds' topics. */
#ifndef DAEMON_TRANSPORT_MQTT_SUBSCRIPTIONS_H
#define DAEMON_TRANSPORT_MQTT_SUBSCRIPTIONS_H

#include <mosquitto.h>

#include "daemon/transport/feeds/feeds.h"

/* Feeds with the same filter share one. */
struct subscription {
    char *filter;
    uint32_t number; /* which the broker puts on its messages; the same in every run */
    int mid;         /* of the request on this connection, or 0 */
    bool is_answered;
    char problem[96]; /* or "" */
    bool is_refused;
};

/* Zero-initialise. */
typedef VEC(struct subscription) subscriptions;

/* Subscribes to what the feeds want and this connection has not asked for, and drops the rest. */
void subscriptions_update(subscriptions *list, const struct feeds *feeds, struct mosquitto *client);
void subscriptions_note_answer(subscriptions *list, int mid, int granted);
/* For a new connection. */
void subscriptions_reset(subscriptions *list);
void subscriptions_free(subscriptions *list);

/* NULL if there is none. */
struct subscription *subscriptions_find(const subscriptions *list, const char *filter);
bool subscriptions_are_answered(const subscriptions *list);
/* Whether a message, with the numbers that the broker put on it, is for a feed with that filter. */
bool subscriptions_route(const subscriptions *list, const char *filter, const char *topic,
                         const uint32_t *numbers, size_t count);

#endif
