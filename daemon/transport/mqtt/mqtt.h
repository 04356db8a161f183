/* Feeds over MQTT 5. The daemon keeps two connections to the broker, and replaces both if either
 * fails. Replies have their own, so that they flow while the inlet is paused or holds back its
 * acknowledgements. Only the loop's thread may call. */
#ifndef DAEMON_TRANSPORT_MQTT_MQTT_H
#define DAEMON_TRANSPORT_MQTT_MQTT_H

#include "daemon/transport/mqtt/inlet.h"

/* It must not move, and must outlast the loop. */
struct mqtt {
    struct broker broker;
    struct feeds feeds;
    struct inlet inlet;
    struct outlet outlet;

    enum { MQTT_OFF, MQTT_WAITING, MQTT_CONNECTING, MQTT_CONNECTED } phase;
    uint64_t since_ms;   /* when that phase began */
    uint64_t backoff_ms; /* how long it waits */
    uint64_t failed_ms;  /* when the database refused a message, or 0 */
    char problem[640];   /* why it is not connected */
    bool is_stopping;
    uv_timer_t timer;
    uv_idle_t busy; /* active while there is more to do at once */
};

/* It connects only once it is configured. */
void mqtt_init(struct mqtt *mqtt, struct server *server);
/* At the start and at each reload. The connections stay if the broker's settings are the same. */
void mqtt_configure(struct mqtt *mqtt, const struct broker *broker, const feed_configs *feeds);
/* Runs the loop until the last replies have gone out, or for two seconds. */
void mqtt_close(struct mqtt *mqtt);
/* Once the loop is closed. A zeroed one is allowed. */
void mqtt_free(struct mqtt *mqtt);

#endif
