#include "daemon/transport/mqtt/inlet.h"

#include <mqtt_protocol.h>

#include "base/hash.h"
#include "base/text.h"
#include "daemon/system/journal.h"

enum {
    MESSAGES_PER_TURN = 256,
    CONFIRMED_PER_TURN = 16,    /* at QoS 1, so that the broker takes replies while we make more */
    MOST_UNACKNOWLEDGED = 1024, /* then reading waits, so that acknowledgements get their turn */
    MOST_UNANSWERED = 2048,
    MOST_REPLY_BYTES = 1 << 20,
};

struct received {
    struct received *next;
    struct message message;
    bool is_repeat;
    size_t number_count;
    uint32_t numbers[]; /* of its subscriptions; then the topic and the payload */
};

struct delivery {
    uint64_t digest, connection;
};

/* The library hides the flag of a redelivery. But that has the message's old number and content,
 * and only comes on a later connection. */
static bool is_repeat(struct inlet *inlet, const struct mosquitto_message *message)
{
    struct delivery *earlier = &inlet->deliveries[message->mid % LINK_WINDOW];
    uint64_t digest =
        hash_mix(hash_bytes(message->topic, strlen(message->topic)) + (uint64_t)message->mid) ^
        hash_bytes(message->payloadlen > 0 ? message->payload : "", (size_t)message->payloadlen);
    bool repeats = earlier->digest == digest && earlier->connection != inlet->connections;
    *earlier = (struct delivery){digest, inlet->connections};
    return repeats;
}

static void note_session(struct inlet *inlet)
{
    if (inlet->has_met_session || !inlet->link->is_accepted) {
        return;
    }
    if (inlet->had_session && !inlet->link->has_session) {
        journal(JOURNAL_WARNING, "MQTT: the broker has lost the session, and with it the messages "
                                 "that it held; turn on its persistence");
    }
    if (!inlet->link->has_session) {
        free(inlet->deliveries);
        inlet->deliveries = mem_alloc(LINK_WINDOW, sizeof *inlet->deliveries);
    }
    inlet->has_met_session = inlet->had_session = true;
}

static size_t read_numbers(const mosquitto_property *properties, uint32_t *numbers)
{
    size_t count = 0;
    while (
        count < MAX_FEEDS && properties != NULL &&
        (properties = mosquitto_property_read_varint(properties, MQTT_PROP_SUBSCRIPTION_IDENTIFIER,
                                                     &numbers[count], count > 0)) != NULL) {
        count++;
    }
    return count;
}

static void on_message(struct mosquitto *client, void *link,
                       const struct mosquitto_message *message,
                       const mosquitto_property *properties)
{
    (void)client;
    struct inlet *inlet = ((struct link *)link)->owner;
    note_session(inlet);
    uint32_t numbers[MAX_FEEDS];
    size_t count = read_numbers(properties, numbers);
    size_t length = (size_t)message->payloadlen;
    size_t kept = length <= inlet->feeds->server->config.limits.line_bytes ? length : 0;
    struct received *arrival = mem_alloc_unzeroed(sizeof *arrival + count * sizeof *numbers +
                                                  strlen(message->topic) + 1 + kept);
    *arrival = (struct received){.is_repeat = message->qos > 0 && is_repeat(inlet, message),
                                 .number_count = count};
    char *topic = mempcpy(arrival->numbers, numbers, count * sizeof *numbers);
    char *payload = stpcpy(topic, message->topic) + 1;
    memcpy(payload, kept > 0 ? message->payload : "", kept);
    arrival->message = (struct message){
        topic, kept == length ? payload : NULL, length, {message->mid, message->qos}};
    *(inlet->first != NULL ? &inlet->last->next : &inlet->first) = arrival;
    inlet->last = arrival;
    inlet->arrivals++;
    inlet->unacknowledged += message->qos > 0 || inlet->unacknowledged > 0;
}

static void on_subscribe(struct mosquitto *client, void *link, int mid, int count,
                         const int *granted)
{
    (void)client;
    struct inlet *inlet = ((struct link *)link)->owner;
    subscriptions_note_answer(&inlet->subscriptions, mid,
                              count > 0 ? granted[0] : MQTT_RC_UNSPECIFIED);
}

void inlet_connect(struct inlet *inlet)
{
    if (inlet->deliveries == NULL) {
        inlet->deliveries = mem_alloc(LINK_WINDOW, sizeof *inlet->deliveries);
    }
    inlet->feeds->has_failed = false;
    inlet->connections++;
    inlet->link = link_new(inlet->outlet->broker, "", true, inlet);
    mosquitto_message_v5_callback_set(inlet->link->client, on_message);
    mosquitto_subscribe_callback_set(inlet->link->client, on_subscribe);
}

void inlet_disconnect(struct inlet *inlet)
{
    link_close(inlet->link);
    inlet->link = NULL;
    inlet->has_subscribed = inlet->has_met_session = false;
    inlet->unacknowledged = 0;
    subscriptions_reset(&inlet->subscriptions);
}

void inlet_free(struct inlet *inlet)
{
    for (struct received *arrival = inlet->first, *next; arrival != NULL; arrival = next) {
        next = arrival->next;
        free(arrival);
    }
    subscriptions_free(&inlet->subscriptions);
    free(inlet->deliveries);
}

static void hand_over(struct inlet *inlet, const struct received *arrival)
{
    const struct message *message = &arrival->message;
    bool is_taken = false;
    /* Under a filter such as "#", each reply would earn another. */
    if (outlet_owns_topic(inlet->outlet, message->topic)) {
        return;
    }
    for (size_t i = 0; i < inlet->feeds->all.count; i++) {
        struct feed *feed = inlet->feeds->all.items[i];
        if (!feed->is_configured ||
            !subscriptions_route(&inlet->subscriptions, feed->config.topic, message->topic,
                                 arrival->numbers, arrival->number_count)) {
            continue;
        }
        is_taken = true;
        if (arrival->is_repeat) {
            feed_count_repeat(feed);
        } else {
            feed_take(inlet->feeds, feed, message);
        }
    }
    if (!is_taken && !inlet->has_met_stray) {
        inlet->has_met_stray = true;
        char topic[128];
        snprintf(topic, sizeof topic, "%s", message->topic);
        text_make_printable(topic);
        journal(JOURNAL_WARNING,
                "MQTT: messages on %s are dropped, as no feed has that topic any more", topic);
    }
}

static void collect_answers(struct inlet *inlet)
{
    struct feeds *feeds = inlet->feeds;
    for (size_t i = 0; feeds->unanswered > 0 && i < feeds->all.count; i++) {
        struct feed *feed = feeds->all.items[i];
        for (struct answer *answer; (answer = feed_next_answer(feeds, feed)) != NULL;) {
            if (answer->may_succeed_later && answer->receipt.quality > 0) {
                inlet->deliveries[answer->receipt.number % LINK_WINDOW].digest = 0;
            }
            outlet_add_reply(inlet->outlet, feed->config.name, &answer->text,
                             answer->receipt.quality);
            answer_free(answer);
        }
    }
}

static bool may_hand_over(const struct inlet *inlet)
{
    struct feeds *feeds = inlet->feeds;
    return feeds->server->is_serving && feeds->blocking == 0 && !feeds_must_pause(feeds);
}

static void hand_over_arrivals(struct inlet *inlet)
{
    while (inlet->first != NULL && may_hand_over(inlet)) {
        struct received *arrival = inlet->first;
        inlet->first = arrival->next;
        hand_over(inlet, arrival);
        free(arrival);
    }
}

void inlet_process(struct inlet *inlet)
{
    collect_answers(inlet);
    hand_over_arrivals(inlet);
    collect_answers(inlet);
    server_post(inlet->feeds->server);
}

/* Before any message is routed, which needs the subscriptions' numbers. */
static void subscribe(struct inlet *inlet)
{
    if (inlet->link->is_accepted && !inlet->has_subscribed) {
        inlet->has_subscribed = true;
        note_session(inlet);
        subscriptions_update(&inlet->subscriptions, inlet->feeds, inlet->link->client);
    }
}

void inlet_read(struct inlet *inlet)
{
    struct link *link = inlet->link;
    subscribe(inlet);
    size_t last = inlet->unacknowledged + CONFIRMED_PER_TURN;
    for (int turn = 0; turn < MESSAGES_PER_TURN && inlet->unacknowledged < last &&
                       link->is_readable && inlet_may_read(inlet);
         turn++) {
        uint64_t arrivals = inlet->arrivals;
        link_read(link);
        link->is_readable = inlet->arrivals > arrivals;
        subscribe(inlet);
        hand_over_arrivals(inlet);
    }
}

bool inlet_is_idle(const struct inlet *inlet)
{
    return inlet->first == NULL && inlet->feeds->unanswered == 0;
}

bool inlet_is_behind(const struct inlet *inlet)
{
    return feeds_must_pause(inlet->feeds) || inlet->feeds->unanswered >= MOST_UNANSWERED ||
           inlet->outlet->reply_bytes >= MOST_REPLY_BYTES;
}

/* After a failure nothing is acknowledged, so scores go on for as long as the broker sends them. */
bool inlet_may_read(const struct inlet *inlet)
{
    return !inlet->link->is_accepted ||
           (inlet->first == NULL && may_hand_over(inlet) && !inlet_is_behind(inlet) &&
            (inlet->unacknowledged < MOST_UNACKNOWLEDGED || inlet->feeds->has_failed));
}

bool inlet_may_write(const struct inlet *inlet)
{
    return inlet->unacknowledged == 0 ||
           (inlet_is_idle(inlet) && inlet->outlet->reply_bytes == 0 && !inlet->feeds->has_failed);
}

void inlet_acknowledge(struct inlet *inlet)
{
    if (inlet_may_write(inlet)) {
        inlet->unacknowledged = 0;
        link_write(inlet->link);
    }
}
