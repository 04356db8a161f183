/* Keeps a fleet to one hub. The lease is a key that its holder writes every second, each time on
 * condition that nobody else has. No clocks are compared: another hub takes it only after watching
 * it stand still. */
#ifndef DAEMON_FLEET_HUB_LEASE_H
#define DAEMON_FLEET_HUB_LEASE_H

#include "daemon/fleet/member.h"

enum tenure { TENURE_SOUGHT, TENURE_HELD, TENURE_REFUSED };

struct leaseholder {
    enum tenure tenure; /* a refusal lasts until a restart */
    uint64_t run;
    uint64_t first_seq;                  /* the log's last entry at the start */
    uint64_t revision, watched_since_ns; /* of another's lease */
    uint64_t due_ns;
    char *notice; /* of a refusal, or of entries that the database lacks; or NULL */
};

/* Takes or renews it, if that is due. */
bool lease_keep(struct leaseholder *holder, struct member *member, struct error *error);

/* So that the next start need not wait. */
void lease_release(struct leaseholder *holder, struct member *member);

#endif
