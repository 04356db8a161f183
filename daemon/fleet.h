/* The thread that takes a gate or a hub through its dealings with the cluster. A daemon on its own
 * has none, and these calls then do nothing. */
#ifndef DAEMON_FLEET_H
#define DAEMON_FLEET_H

#include "daemon/daemon.h"
#include "daemon/fleet/gate/gate.h"
#include "daemon/fleet/hub/hub.h"

/* Zero-initialise. It must not move. */
struct fleet {
    struct member member;
    struct gate *gate;
    struct hub *hub;
    uv_thread_t thread;
    bool is_running;
};

/* After daemon_open, and before the workers start. A gate then serves its hub's last model. */
bool fleet_open(struct fleet *fleet, struct daemon *daemon, struct error *error);

/* Once the snapshots reflect the settings. */
void fleet_start(struct fleet *fleet);

/* Runs the loop until the thread has ended. The workers must still be running. */
void fleet_stop(struct fleet *fleet);

void fleet_free(struct fleet *fleet);

#endif
