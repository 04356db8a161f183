/* Events, each one line of JSON, and who is to get them. Only the loop's thread may call. */
#ifndef DAEMON_OPS_EVENTS_H
#define DAEMON_OPS_EVENTS_H

#include "daemon/ops/served.h"

enum topic {
    TOPIC_ALARMS,
    TOPIC_AUDITS,
    TOPIC_STRUCTURES,
    TOPIC_VERDICTS,
    TOPIC_SERVICE,
    TOPIC_NOVEL,
    TOPIC_COUNT
};

extern const char *const TOPIC_NAMES[TOPIC_COUNT];

/* A transport has one for each client or feed that can take events. */
struct subscriber {
    /* Borrows the line. It may be called while a reply is half written, so it should only queue. */
    void (*receive)(void *context, const struct buffer *line);
    void *context;
    uint64_t detectors[TOPIC_COUNT]; /* a bit for each detector's number */
    bool is_active;                  /* any of those is set, so it is in the list */
};

/* Zero-initialise, and free `items`. */
typedef VEC(struct subscriber *) subscribers;

/* Replaces the subscriber's topics, a bit for each, for one detector. */
void events_subscribe(subscribers *list, struct subscriber *subscriber, uint32_t detector,
                      unsigned topics);
/* Call it before a subscriber is freed. */
void events_unsubscribe(subscribers *list, struct subscriber *subscriber);

bool events_are_heard(const subscribers *list, enum topic topic, uint32_t detector);

/* An alarm, or a quiet situation that is marked for inspection. Its id may be NULL. It is explained
 * by the observation and the reasons, and not by bytes of its own. */
void announce_decision(const subscribers *list, const struct served_detector *detector,
                       const struct decision *decision, const struct observation *observation,
                       const struct buffer *reasons);
void announce_structure(const subscribers *list, const struct served_detector *detector,
                        const struct structure_record *structure);
/* Of the detector's present snapshot. */
void announce_verdict(const subscribers *list, const struct served_detector *detector);
/* Call it after a new snapshot, new settings or a change in the watch. It speaks only if the
 * condition of the model in service has changed. */
void announce_service(const subscribers *list, struct served_detector *detector);

#endif
