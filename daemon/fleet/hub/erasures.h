/* Sees each erasure through the fleet. The hub keeps the name until every gate has erased it. The
 * streams are made anew after the hub's own erasure, and again after a gate that was away has done
 * its own. */
#ifndef DAEMON_FLEET_HUB_ERASURES_H
#define DAEMON_FLEET_HUB_ERASURES_H

#include "daemon/fleet/hub/roll.h"

/* Zero-initialise. */
struct fleet_erasures {
    order_list orders;
    bool is_read;
    uint64_t read_seq; /* the pipeline's last erasure by then */
    uint64_t progress,
        renewed; /* digests of who had done what: lately, and when the streams were last made */
    uint64_t waiting_since_ns, due_ns;
};

/* Reads the orders, if they may have changed. */
bool fleet_erasures_read(struct fleet_erasures *erasures, struct member *member,
                         struct error *error);

bool fleet_erasures_await(const struct fleet_erasures *erasures, const struct known_gate *gate);

/* Whether to make the streams anew now. `published` is the last order that the hub's state
 * reflects. */
bool fleet_erasures_want_renewal(struct fleet_erasures *erasures, const roll *gates,
                                 uint64_t published, bool has_parcels);

/* Once they have been: lets go of the names that no gate has. */
bool fleet_erasures_conclude(struct fleet_erasures *erasures, const roll *gates, uint64_t published,
                             struct member *member, struct error *error);

#endif
