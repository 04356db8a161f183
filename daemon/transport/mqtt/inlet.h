/* What comes from the broker: the feeds' messages, in one persistent session, so that a label
 * cannot overtake its score.
 *
 * libmosquitto acknowledges a message before handing it over, but the link only queues that. The
 * queue is written once every message so far is stored and its reply has reached the broker. So
 * whatever a crash interrupts is delivered again. Only the loop's thread may call. */
#ifndef DAEMON_TRANSPORT_MQTT_INLET_H
#define DAEMON_TRANSPORT_MQTT_INLET_H

#include "daemon/transport/mqtt/outlet.h"
#include "daemon/transport/mqtt/subscriptions.h"

/* Set the first two members and zero the rest. It must not move. */
struct inlet {
    struct feeds *feeds;
    struct outlet *outlet;

    struct link *link; /* NULL while there is none */
    uint64_t connections;
    subscriptions subscriptions;
    bool has_subscribed;               /* on this link, to the present feeds' topics */
    bool had_session, has_met_session; /* ever, and on this link */

    struct received *first, *last; /* read, and not yet handed to the feeds */
    uint64_t arrivals;
    size_t unacknowledged;       /* messages from the first that needs an acknowledgement on */
    struct delivery *deliveries; /* by the message's number, to know one that comes again */
    bool has_met_stray;
};

void inlet_connect(struct inlet *inlet);
void inlet_disconnect(struct inlet *inlet);
void inlet_free(struct inlet *inlet);

/* Reads a turn's worth, if the link is open. */
void inlet_read(struct inlet *inlet);
/* Hands the feeds what has been read, and the outlet their answers. */
void inlet_process(struct inlet *inlet);

/* Whether every message that was read has its answer. */
bool inlet_is_idle(const struct inlet *inlet);
/* Whether it waits for the workers or the outlet to catch up. */
bool inlet_is_behind(const struct inlet *inlet);
bool inlet_may_read(const struct inlet *inlet);
/* Whether the link may write, and so acknowledge all that it has read. */
bool inlet_may_write(const struct inlet *inlet);
/* Writes, if it may. */
void inlet_acknowledge(struct inlet *inlet);

#endif
