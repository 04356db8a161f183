/* A hub's part in the fleet. */
#ifndef DAEMON_FLEET_HUB_HUB_H
#define DAEMON_FLEET_HUB_HUB_H

#include "daemon/fleet/member.h"

struct hub;

/* Before the threads start. It borrows the member. */
struct hub *hub_open(struct member *member, struct error *error);

/* On the fleet's thread, until the cluster `is_stopping`. */
void hub_run(struct hub *hub);

/* NULL is allowed. */
void hub_free(struct hub *hub);

#endif
