/* Observes situations on the loop, and keeps the detectors' timelines safe. Each event goes into
 * the spool and then the database, and now and then the timelines are saved whole in place of their
 * events. */
#ifndef DAEMON_OPS_OBSERVING_H
#define DAEMON_OPS_OBSERVING_H

#include "daemon/ops/server.h"

/* Reads the detector's timelines back. */
bool observing_open(struct served_detector *detector, struct store *store, struct error *error);

/* By the daemon's clock, unless the situation has a time or is to be taken `without_clock`. */
struct observation observing_observe(struct server *server, struct served_detector *detector,
                                     const struct situation *situation,
                                     enum observing_purpose purpose, bool without_clock,
                                     struct arena *arena);

/* Enters the latest of those in its timelines, if that is still to do. */
void observing_settle(struct server *server);

/* From the loop's timelines. The writer erases the name from those that are stored. Until it has
 * answered, a situation that has the name enters none. */
void observing_forget(struct server *server, const char *name);
void observing_forgotten(struct server *server, const char *name);

/* Saves the timelines whose events have waited long, so that situations do not outstay their
 * retention. */
void observing_upkeep(struct server *server);

#endif
