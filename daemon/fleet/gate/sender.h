/* Sends a gate's outbox to its hub. Each parcel says which item it follows, so the hub sees any
 * gap. It then refuses the round, and the gate goes back to the last item that the hub has. */
#ifndef DAEMON_FLEET_GATE_SENDER_H
#define DAEMON_FLEET_GATE_SENDER_H

#include "daemon/fleet/member.h"
#include "storage/outbox.h"

struct sender {
    struct outbox_state outbox; /* as last read */
    uint64_t confirmed;         /* by the latest receipt */
    uint64_t sent, round;
    bool has_more;
    char *loss; /* what the hub lacks for good, in words; or NULL */
};

/* Before the threads start. */
bool sender_open(struct sender *sender, struct store *store, struct error *error);

void sender_take_receipt(struct sender *sender, const struct fleet_receipt *receipt);

/* Brings `outbox` up to date. */
bool sender_look(struct sender *sender, struct member *member, struct error *error);

/* One parcel, with the next items if there are any. It borrows the status. */
bool sender_send(struct sender *sender, struct member *member, const struct gate_status *status,
                 struct error *error);

#endif
