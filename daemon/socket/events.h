/* What subscribers hear of. Each event is one line. Only the loop's thread may call. */
#ifndef DAEMON_SOCKET_EVENTS_H
#define DAEMON_SOCKET_EVENTS_H

#include "daemon/detector.h"

struct server;

/* An alarm, or a quiet situation that is marked for audit. Its id may be NULL. */
void announce_decision(struct server *server, const struct detector *detector,
                       const struct decision *decision);
void announce_structure(struct server *server, const struct detector *detector,
                        const struct structure_record *structure);
/* Of the detector's present snapshot. */
void announce_verdict(struct server *server, const struct detector *detector);

#endif
