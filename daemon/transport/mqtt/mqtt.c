#include "daemon/transport/mqtt/mqtt.h"

#include "daemon/system/journal.h"

enum {
    FIRST_BACKOFF_MS = 100,
    LONGEST_BACKOFF_MS =
        10000, /* also how long a connection must last to start over from the first */
    CONNECT_TIMEOUT_MS = 15000,
    FLUSH_TIMEOUT_MS = 2000,
    QUICK_TICK_MS = 10, /* nothing else tells that dialling has ended */
    TICK_MS = 1000,
};

static void run(void *context);
static void run_soon(void *context);

static uint64_t now_ms(const struct mqtt *mqtt)
{
    return uv_now(mqtt->timer.loop);
}

/* One after the other, since the library's first use of TLS is not safe on two threads at once. */
static bool links_are_open(struct mqtt *mqtt)
{
    return mqtt->phase >= MQTT_CONNECTING &&
           link_is_open(mqtt->inlet.link, mqtt->timer.loop, run, mqtt) &&
           (mqtt->inlet.link->problem[0] != '\0' ||
            link_is_open(mqtt->outlet.link, mqtt->timer.loop, run, mqtt));
}

static void on_tick(uv_timer_t *timer)
{
    struct mqtt *mqtt = timer->data;
    if (mqtt->phase == MQTT_CONNECTED) {
        link_keep_alive(mqtt->inlet.link);
        link_keep_alive(mqtt->outlet.link);
    }
    run(mqtt);
}

static void enter(struct mqtt *mqtt, unsigned phase)
{
    mqtt->phase = phase;
    mqtt->since_ms = now_ms(mqtt);
    if (phase < MQTT_CONNECTING) {
        inlet_disconnect(&mqtt->inlet);
        outlet_disconnect(&mqtt->outlet);
        mqtt->failed_ms = 0;
    }
    uint64_t tick_ms = phase == MQTT_CONNECTING ? QUICK_TICK_MS : TICK_MS;
    uv_timer_start(&mqtt->timer, on_tick, phase == MQTT_WAITING ? mqtt->backoff_ms : tick_ms,
                   phase == MQTT_OFF ? 0 : tick_ms);
}

static void give_up(struct mqtt *mqtt, const char *why)
{
    char problem[sizeof mqtt->problem];
    snprintf(problem, sizeof problem, "%.100s: %s", mqtt->broker.address, why);
    if (strcmp(problem, mqtt->problem) != 0) {
        journal(JOURNAL_WARNING, "MQTT: %s; trying again", problem);
        memcpy(mqtt->problem, problem, sizeof problem);
    }
    bool lasted = mqtt->phase == MQTT_CONNECTED && mqtt->failed_ms == 0 &&
                  now_ms(mqtt) - mqtt->since_ms >= LONGEST_BACKOFF_MS;
    uint64_t doubled_ms = lasted || mqtt->backoff_ms == 0 ? FIRST_BACKOFF_MS : 2 * mqtt->backoff_ms;
    mqtt->backoff_ms = doubled_ms < LONGEST_BACKOFF_MS ? doubled_ms : LONGEST_BACKOFF_MS;
    enter(mqtt, MQTT_WAITING);
}

/* It waits for the last answers, or a repeat could not be told from a message that failed. */
static void dial(struct mqtt *mqtt)
{
    if (!mqtt->is_stopping && inlet_is_idle(&mqtt->inlet)) {
        inlet_connect(&mqtt->inlet);
        outlet_connect(&mqtt->outlet);
        enter(mqtt, MQTT_CONNECTING);
    }
}

static const char *link_problem(const struct mqtt *mqtt)
{
    return mqtt->inlet.link->problem[0] != '\0'    ? mqtt->inlet.link->problem
           : mqtt->outlet.link->problem[0] != '\0' ? mqtt->outlet.link->problem
                                                   : NULL;
}

static void exchange(struct mqtt *mqtt)
{
    struct inlet *inlet = &mqtt->inlet;
    struct outlet *outlet = &mqtt->outlet;
    inlet_read(inlet);
    inlet_process(inlet);
    /* Whoever waits for "online" before publishing then loses nothing. */
    if (inlet->has_subscribed && subscriptions_are_answered(&inlet->subscriptions)) {
        outlet_say_online(outlet);
    }
    outlet_run(outlet);
    inlet_acknowledge(inlet);
    if (link_problem(mqtt) != NULL) {
        return;
    }
    link_watch(inlet->link, inlet_may_read(inlet), inlet_may_write(inlet));
    link_watch(outlet->link, true, true);
    if (inlet->link->is_readable && inlet_may_read(inlet)) {
        run_soon(mqtt); /* the loop cannot see what TLS has buffered */
    }
    if (mqtt->phase == MQTT_CONNECTING && inlet->link->is_accepted && outlet->link->is_accepted) {
        journal(JOURNAL_NOTICE, "MQTT: connected to %s%s", mqtt->broker.address,
                mqtt->broker.uses_tls ? " with TLS" : "");
        mqtt->problem[0] = '\0';
        enter(mqtt, MQTT_CONNECTED);
    }
}

static void follow_phase(struct mqtt *mqtt)
{
    uint64_t spent_ms = now_ms(mqtt) - mqtt->since_ms;
    if (mqtt->phase >= MQTT_CONNECTING && mqtt->feeds.has_failed && mqtt->failed_ms == 0) {
        mqtt->failed_ms = now_ms(mqtt);
    }
    if (links_are_open(mqtt) && link_problem(mqtt) != NULL) {
        give_up(mqtt, link_problem(mqtt));
    } else if (mqtt->phase == MQTT_CONNECTING && spent_ms >= CONNECT_TIMEOUT_MS) {
        give_up(mqtt, "the broker does not answer");
    } else if (mqtt->failed_ms != 0 && now_ms(mqtt) - mqtt->failed_ms >= mqtt->backoff_ms &&
               mqtt->outlet.reply_bytes == 0) {
        /* A broker sends a message again only on a new connection. The back-off has been spent on
         * the old one, where scores could go on. */
        give_up(mqtt, "the database could not store a message, which the broker keeps");
        dial(mqtt);
    } else if (mqtt->phase == MQTT_WAITING && spent_ms >= mqtt->backoff_ms) {
        dial(mqtt);
    }
}

static void describe(struct mqtt *mqtt, struct feed *feed, bool is_behind)
{
    struct feed_status *status = &feed->status;
    const struct subscription *subscription =
        subscriptions_find(&mqtt->inlet.subscriptions, feed->config.topic);
    if (mqtt->phase != MQTT_CONNECTED || subscription == NULL || !subscription->is_answered) {
        status->state = FEED_DOWN;
        status->problem = mqtt->problem[0] != '\0' ? mqtt->problem : "connecting";
        return;
    }
    status->state = subscription->is_refused ? FEED_REFUSED : is_behind ? FEED_PAUSED : FEED_LIVE;
    status->problem = subscription->problem[0] != '\0'  ? subscription->problem
                      : mqtt->feeds.has_failed          ? "the database cannot store its messages"
                      : mqtt->outlet.refusal[0] != '\0' ? mqtt->outlet.refusal
                                                        : NULL;
}

static void run(void *context)
{
    struct mqtt *mqtt = context;
    inlet_process(&mqtt->inlet);
    if (links_are_open(mqtt) && link_problem(mqtt) == NULL) {
        exchange(mqtt);
    }
    follow_phase(mqtt);
    bool is_behind = mqtt->phase == MQTT_CONNECTED && inlet_is_behind(&mqtt->inlet);
    for (size_t i = 0; i < mqtt->feeds.all.count; i++) {
        describe(mqtt, mqtt->feeds.all.items[i], is_behind);
    }
}

static void on_busy(uv_idle_t *idle)
{
    uv_idle_stop(idle);
    run(idle->data);
}

static void run_soon(void *context)
{
    struct mqtt *mqtt = context;
    uv_idle_start(&mqtt->busy, on_busy);
}

static void on_wake(void *context)
{
    struct mqtt *mqtt = context;
    if (mqtt->phase != MQTT_OFF) {
        run(mqtt);
    }
}

void mqtt_init(struct mqtt *mqtt, struct server *server)
{
    *mqtt = (struct mqtt){.feeds.server = server,
                          .inlet = {.feeds = &mqtt->feeds, .outlet = &mqtt->outlet}};
    outlet_init(&mqtt->outlet, server, &mqtt->broker, (struct waker){run_soon, mqtt});
    uv_timer_init(server->loop, &mqtt->timer);
    uv_idle_init(server->loop, &mqtt->busy);
    mqtt->timer.data = mqtt->busy.data = mqtt;
    VEC_PUSH(&server->wakers, (struct waker){on_wake, mqtt});
}

void mqtt_configure(struct mqtt *mqtt, const struct broker *broker, const feed_configs *feeds)
{
    bool is_wanted = broker->host[0] != '\0';
    feeds_configure(&mqtt->feeds, feeds);
    outlet_listen(&mqtt->outlet, is_wanted);
    mqtt->inlet.has_subscribed = mqtt->inlet.has_met_stray = false;
    if (strcmp(broker->address, mqtt->broker.address) != 0 ||
        strcmp(broker->client_id, mqtt->broker.client_id) != 0) {
        mqtt->inlet.had_session = false;
    }
    /* A reload is also the way to try again at once. */
    if (mqtt->phase != MQTT_CONNECTED || memcmp(broker, &mqtt->broker, sizeof *broker) != 0) {
        mqtt->broker = *broker;
        mqtt->problem[0] = '\0';
        mqtt->backoff_ms = 0;
        enter(mqtt, is_wanted ? MQTT_WAITING : MQTT_OFF);
    }
    if (!is_wanted) {
        outlet_clear(&mqtt->outlet);
    }
    on_wake(mqtt);
}

void mqtt_close(struct mqtt *mqtt)
{
    uint64_t deadline_ms = now_ms(mqtt) + FLUSH_TIMEOUT_MS;
    mqtt->is_stopping = true;
    on_wake(mqtt);
    while (now_ms(mqtt) < deadline_ms &&
           (mqtt->phase == MQTT_CONNECTED
                ? mqtt->outlet.reply_bytes + mqtt->outlet.event_bytes > 0
                : mqtt->phase == MQTT_CONNECTING && !links_are_open(mqtt))) {
        uv_run(mqtt->timer.loop, UV_RUN_ONCE);
    }
    if (mqtt->phase == MQTT_CONNECTED) {
        if (inlet_may_write(&mqtt->inlet)) {
            link_say_goodbye(mqtt->inlet.link);
        }
        link_say_goodbye(mqtt->outlet.link);
    }
    outlet_listen(&mqtt->outlet, false);
    enter(mqtt, MQTT_OFF);
    uv_timer_stop(&mqtt->timer);
    uv_idle_stop(&mqtt->busy);
}

void mqtt_free(struct mqtt *mqtt)
{
    inlet_free(&mqtt->inlet);
    outlet_clear(&mqtt->outlet);
    feeds_free(&mqtt->feeds);
}
