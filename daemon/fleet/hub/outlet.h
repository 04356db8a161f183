/* Puts what the hub serves into the cluster: the parts that have changed, and then the manifest. */
#ifndef DAEMON_FLEET_HUB_OUTLET_H
#define DAEMON_FLEET_HUB_OUTLET_H

#include "daemon/fleet/member.h"

struct published {
    struct offer offer; /* whose parts the cluster has; no snapshot for none */
    struct offer next;
    uint64_t next_position;
};

struct state_outlet {
    struct member *member;
    struct published detectors[MAX_DETECTORS]; /* as the server has them */
    struct fleet_message message;              /* the manifest as it is being made */
    uint64_t next_seq;
    uint64_t manifest, erased; /* the digest of the one that the cluster has, and its last order */
    uint64_t due_ns;
};

/* Before the threads start. */
void state_outlet_open(struct state_outlet *outlet, struct member *member, uint64_t run);

/* An approval or an erasure goes at once. Other changes gather, for longer if they are large. */
bool state_outlet_publish(struct state_outlet *outlet, const order_list *orders,
                          struct error *error);

/* Has everything published again, unless the cluster still has the latest manifest. */
bool state_outlet_check(struct state_outlet *outlet, struct error *error);

void state_outlet_free(struct state_outlet *outlet);

#endif
