/* The events that one client wants, and those that it is owed. They gather here, since an event may
 * arise while a reply to the same client is half written. */
#ifndef DAEMON_SOCKET_SUBSCRIPTION_H
#define DAEMON_SOCKET_SUBSCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum topic { TOPIC_ALARMS, TOPIC_AUDITS, TOPIC_STRUCTURES, TOPIC_VERDICTS, TOPIC_COUNT };
extern const char *const TOPIC_NAMES[TOPIC_COUNT + 1];

/* Zero-initialise. */
struct subscription {
    uint64_t detectors[TOPIC_COUNT]; /* a bit for each detector's number */
    bool is_active;                  /* any of those is set */
    struct buffer events;
    uint64_t dropped; /* events that were lost, and that the client has not been told of */
};

/* Replaces one detector's topics, a bit for each. */
void subscription_set(struct subscription *subscription, uint32_t detector, unsigned topics);
/* Keeps the event's line, and says so, if it is wanted and the client `has_room`. After one is
 * lost, all are until the client has been told. */
bool subscription_offer(struct subscription *subscription, enum topic topic, uint32_t detector,
                        const struct buffer *line, bool has_room);
/* Adds the event that counts the lost ones. */
void subscription_admit_drops(struct subscription *subscription);
/* Moves the events to the end of `out`. */
void subscription_collect(struct subscription *subscription, struct buffer *out);
void subscription_free(struct subscription *subscription);

#endif
