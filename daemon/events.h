/* What subscribers hear of. Each event is one line. */
#ifndef DAEMON_EVENTS_H
#define DAEMON_EVENTS_H

#include "daemon/detector.h"

enum topic { TOPIC_ALARMS, TOPIC_AUDITS, TOPIC_STRUCTURES, TOPIC_VERDICTS, TOPIC_COUNT };
extern const char *const TOPIC_NAMES[TOPIC_COUNT + 1];

/* For each topic, a bit for each detector's number. */
struct interests {
    uint64_t detectors[TOPIC_COUNT];
};

struct server;

/* An alarm, or a quiet situation that is marked for audit. Its id may be NULL. */
void announce_decision(struct server *server, const struct detector *detector,
                       const struct decision *decision);
void announce_structure(struct server *server, const struct detector *detector,
                        const struct structure_record *structure);
/* Of the detector's present snapshot. */
void announce_verdict(struct server *server, const struct detector *detector);

#endif
