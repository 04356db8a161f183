/* What goes to the broker: replies, events and the status. Replies and events are kept until the
 * broker has confirmed them, so they outlast a connection. Only the loop's thread may call. */
#ifndef DAEMON_TRANSPORT_MQTT_OUTLET_H
#define DAEMON_TRANSPORT_MQTT_OUTLET_H

#include "daemon/ops/server.h"
#include "daemon/transport/mqtt/link.h"

/* The subscriber for one topic of events. */
struct listener {
    struct subscriber subscriber;
    struct outlet *outlet;
    enum topic topic;
};

/* Those before `unsent` are with the library. */
struct publications {
    struct publication *first, *last, *unsent;
    size_t in_flight;
};

/* It must not move. */
struct outlet {
    struct server *server;
    const struct broker *broker;
    struct waker on_event;
    struct link *link; /* NULL while there is none */
    bool is_online;    /* as this link has said */

    struct publications queues[2]; /* by QoS, as each is confirmed at its own pace */
    size_t confirmed;
    size_t reply_bytes, event_bytes;
    uint64_t dropped_events; /* that have not been reported */
    char refusal[160];       /* the first that the broker turned down on this link, or "" */
    struct listener listeners[TOPIC_COUNT];
    struct buffer topic; /* scratch */
};

/* Borrows `broker`. `on_event` is called when an event has been queued. */
void outlet_init(struct outlet *outlet, struct server *server, const struct broker *broker,
                 struct waker on_event);
/* Starts or stops taking every detector's events. */
void outlet_listen(struct outlet *outlet, bool wanted);
/* Drops all that is queued. */
void outlet_clear(struct outlet *outlet);

void outlet_connect(struct outlet *outlet);
void outlet_disconnect(struct outlet *outlet);

void outlet_add_reply(struct outlet *outlet, const char *feed, const struct buffer *text, int qos);
void outlet_say_online(struct outlet *outlet);
/* Takes in confirmations, and sends what there is room for. The link must be open. */
void outlet_run(struct outlet *outlet);
/* Whether the topic is one that it publishes to. */
bool outlet_owns_topic(const struct outlet *outlet, const char *topic);

#endif
