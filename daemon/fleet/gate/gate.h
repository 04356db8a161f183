/* A gate's part in the fleet. */
#ifndef DAEMON_FLEET_GATE_GATE_H
#define DAEMON_FLEET_GATE_GATE_H

#include "daemon/fleet/member.h"

struct gate;

/* Before the threads start. It borrows the member. */
struct gate *gate_open(struct member *member, struct error *error);

/* On the fleet's thread, until the cluster `is_stopping`. */
void gate_run(struct gate *gate);

/* NULL is allowed. */
void gate_free(struct gate *gate);

#endif
