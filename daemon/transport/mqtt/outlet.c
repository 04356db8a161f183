#include "daemon/transport/mqtt/outlet.h"

#include <inttypes.h>
#include <mqtt_protocol.h>

#include "daemon/system/journal.h"

enum { MOST_IN_FLIGHT = 512, MOST_EVENT_BYTES = 4 << 20 };

struct publication {
    struct publication *next;
    bool is_reply;
    int qos, mid;
    size_t length, size; /* of the payload, and of all this */
    char *payload;
    char topic[];
};

static const char *topic_of(struct outlet *outlet, const char *first, const char *second)
{
    struct buffer *topic = &outlet->topic;
    buffer_truncate(topic, 0);
    const char *levels[] = {outlet->broker->prefix, "/", first, second[0] != '\0' ? "/" : "",
                            second};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        buffer_puts(topic, levels[i]);
    }
    return topic->data;
}

static void add(struct outlet *outlet, const char *topic, const char *payload, size_t length,
                bool is_reply, int qos)
{
    size_t size = sizeof(struct publication) + strlen(topic) + 1 + length;
    struct publication *item = mem_alloc_unzeroed(size);
    *item = (struct publication){.is_reply = is_reply, .qos = qos, .length = length, .size = size};
    item->payload = memcpy(stpcpy(item->topic, topic) + 1, payload, length);
    struct publications *queue = &outlet->queues[qos];
    *(queue->first != NULL ? &queue->last->next : &queue->first) = item;
    queue->last = item;
    queue->unsent = queue->unsent != NULL ? queue->unsent : item;
    *(is_reply ? &outlet->reply_bytes : &outlet->event_bytes) += size;
}

/* `before` is NULL for the first. */
static void remove_after(struct outlet *outlet, struct publications *queue,
                         struct publication *before)
{
    struct publication **place = before != NULL ? &before->next : &queue->first;
    struct publication *item = *place;
    *place = item->next;
    queue->last = queue->last == item ? before : queue->last;
    *(item->is_reply ? &outlet->reply_bytes : &outlet->event_bytes) -= item->size;
    free(item);
}

void outlet_add_reply(struct outlet *outlet, const char *feed, const struct buffer *text, int qos)
{
    add(outlet, topic_of(outlet, feed, "replies"), text->data, text->length, true, qos);
}

/* Nothing can slow the sources of events, so they are dropped, until that has been reported. */
static void receive_event(void *context, const struct buffer *line)
{
    struct listener *listener = context;
    struct outlet *outlet = listener->outlet;
    if (outlet->dropped_events > 0 || outlet->event_bytes >= MOST_EVENT_BYTES) {
        outlet->dropped_events++;
        return;
    }
    add(outlet, topic_of(outlet, "events", TOPIC_NAMES[listener->topic]), line->data,
        line->length - 1, false, 1);
    outlet->on_event.wake(outlet->on_event.context);
}

static void report_dropped_events(struct outlet *outlet)
{
    if (outlet->dropped_events > 0 && outlet->event_bytes < MOST_EVENT_BYTES / 2) {
        char text[64];
        snprintf(text, sizeof text, "{\"event\":\"dropped\",\"count\":%" PRIu64 "}",
                 outlet->dropped_events);
        add(outlet, topic_of(outlet, "events", "dropped"), text, strlen(text), false, 1);
        outlet->dropped_events = 0;
    }
}

void outlet_init(struct outlet *outlet, struct server *server, const struct broker *broker,
                 struct waker on_event)
{
    *outlet = (struct outlet){server, broker, .on_event = on_event};
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        struct listener *listener = &outlet->listeners[topic];
        *listener = (struct listener){{receive_event, .context = listener}, outlet, topic};
    }
}

void outlet_listen(struct outlet *outlet, bool wanted)
{
    struct server *server = outlet->server;
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        for (size_t i = 0; i < server->detectors.count; i++) {
            events_subscribe(&server->subscribers, &outlet->listeners[topic].subscriber,
                             server->detectors.items[i].number, wanted ? 1U << topic : 0);
        }
    }
}

void outlet_clear(struct outlet *outlet)
{
    for (size_t qos = 0; qos < COUNT_OF(outlet->queues); qos++) {
        while (outlet->queues[qos].first != NULL) {
            remove_after(outlet, &outlet->queues[qos], NULL);
        }
        outlet->queues[qos] = (struct publications){0};
    }
    buffer_free(&outlet->topic);
}

static void note_refusal(struct outlet *outlet, const char *topic, const char *why)
{
    if (outlet->refusal[0] == '\0') {
        snprintf(outlet->refusal, sizeof outlet->refusal, "cannot publish to %.80s: %s", topic,
                 why);
        journal(JOURNAL_WARNING, "MQTT: %s", outlet->refusal);
    }
}

/* What the broker turns down is not sent again, since that would hold up all the rest. */
static bool settle(struct outlet *outlet, struct publications *queue, int mid, const char *refusal)
{
    struct publication *before = NULL;
    struct publication *item = queue->first;
    for (; item != queue->unsent && item->mid != mid; item = item->next) {
        before = item;
    }
    if (item == queue->unsent) {
        return false;
    }
    if (refusal != NULL) {
        note_refusal(outlet, item->topic, refusal);
    }
    remove_after(outlet, queue, before);
    queue->in_flight--;
    return true;
}

static void on_publish(struct mosquitto *client, void *link, int mid, int reason,
                       const mosquitto_property *properties)
{
    (void)client, (void)properties;
    struct outlet *outlet = ((struct link *)link)->owner;
    const char *refusal = reason >= MQTT_RC_UNSPECIFIED ? mosquitto_reason_string(reason) : NULL;
    outlet->confirmed++;
    if (!settle(outlet, &outlet->queues[0], mid, refusal) &&
        !settle(outlet, &outlet->queues[1], mid, refusal) && refusal != NULL) {
        note_refusal(outlet, topic_of(outlet, "status", ""), refusal);
    }
}

void outlet_connect(struct outlet *outlet)
{
    static const char will[] = "offline";
    outlet->link = link_new(outlet->broker, "-out", false, outlet);
    outlet->refusal[0] = '\0';
    mosquitto_will_set(outlet->link->client, topic_of(outlet, "status", ""), (int)strlen(will),
                       will, 1, true);
    mosquitto_publish_v5_callback_set(outlet->link->client, on_publish);
}

void outlet_disconnect(struct outlet *outlet)
{
    link_close(outlet->link);
    outlet->link = NULL;
    outlet->is_online = false;
    for (size_t qos = 0; qos < COUNT_OF(outlet->queues); qos++) {
        outlet->queues[qos].unsent = outlet->queues[qos].first;
        outlet->queues[qos].in_flight = 0;
    }
}

void outlet_say_online(struct outlet *outlet)
{
    static const char word[] = "online";
    if (!outlet->is_online && outlet->link->is_accepted) {
        outlet->is_online = true;
        mosquitto_publish(outlet->link->client, NULL, topic_of(outlet, "status", ""),
                          (int)strlen(word), word, 1, true);
    }
}

static void send_queue(struct outlet *outlet, struct publications *queue, size_t window)
{
    struct link *link = outlet->link;
    /* Filling each place as it comes free would cost a write, and a wake of the broker, for each.
     */
    if (queue->in_flight > window / 2) {
        return;
    }
    while (link->is_accepted && link->problem[0] == '\0' && queue->unsent != NULL &&
           queue->in_flight < window) {
        struct publication *item = queue->unsent;
        queue->unsent = item->next;
        queue->in_flight++;
        int status = mosquitto_publish(link->client, &item->mid, item->topic, (int)item->length,
                                       item->payload, item->qos, false);
        if (status != MOSQ_ERR_SUCCESS) {
            item->mid = -1;
            settle(outlet, queue, item->mid, mosquitto_strerror(status));
        }
    }
}

void outlet_run(struct outlet *outlet)
{
    struct link *link = outlet->link;
    while (link->is_readable) {
        size_t confirmed = outlet->confirmed;
        link_read(link);
        link->is_readable = outlet->confirmed > confirmed;
    }
    size_t confirmed = 0;
    do { /* at QoS 0, writing is what confirms */
        confirmed = outlet->confirmed;
        report_dropped_events(outlet);
        send_queue(outlet, &outlet->queues[0], MOST_IN_FLIGHT);
        send_queue(outlet, &outlet->queues[1],
                   link->window < MOST_IN_FLIGHT ? link->window : MOST_IN_FLIGHT);
        link_write(link);
    } while (outlet->queues[0].unsent != NULL && outlet->confirmed > confirmed);
}

bool outlet_owns_topic(const struct outlet *outlet, const char *topic)
{
    size_t length = strlen(outlet->broker->prefix);
    if (strncmp(topic, outlet->broker->prefix, length) != 0 || topic[length] != '/') {
        return false;
    }
    const char *rest = topic + length + 1;
    return strcmp(rest, "status") == 0 || strncmp(rest, "events/", strlen("events/")) == 0 ||
           strcmp(strchrnul(rest, '/'), "/replies") == 0;
}
