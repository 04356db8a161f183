/* Keeps a gate's scores in step with the state that its hub has put in the cluster. */
#ifndef DAEMON_FLEET_GATE_FOLLOWER_H
#define DAEMON_FLEET_GATE_FOLLOWER_H

#include "daemon/fleet/member.h"

struct followed {
    char *name;
    struct edition edition;
    bool is_listed; /* in the hub's manifest */
    bool is_stale;  /* the loop has yet to get it as it is now */
    uint64_t position;
    bool is_unsaved[PARTS];
    struct buffer unsaved[PARTS];
};

/* Zero-initialise. */
struct follower {
    VEC(struct followed) detectors; /* as the server has them */
    /* Of the last manifest that was taken in whole, and stored. */
    uint64_t manifest, seq, erased;
};

/* Before the threads start: serves what the last run stored. */
bool follower_open(struct follower *follower, struct server *server, struct store *store,
                   struct error *error);

/* Fetches the parts that have changed, serves them, and stores them. If it fails, it keeps those
 * that it got. */
bool follower_catch_up(struct follower *follower, struct member *member, struct error *error);

/* Deletes what is stored for detectors that the hub no longer keeps free of erased names. */
bool follower_drop_unlisted(struct follower *follower, struct member *member, struct error *error);

void follower_free(struct follower *follower);

#endif
