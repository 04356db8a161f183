/* The streams and buckets as the hub keeps them, and its consumer of the parcels. */
#ifndef DAEMON_FLEET_HUB_STREAMS_H
#define DAEMON_FLEET_HUB_STREAMS_H

#include "daemon/fleet/cluster.h"

/* These make what is missing, and leave alone what an operator has changed. */
bool streams_prepare_lease(struct cluster *cluster, struct error *error);

/* It also subscribes to the parcels. */
bool streams_prepare(struct cluster *cluster, struct error *error);

/* Fails if the consumer has gone. Says whether the parcels, with one more, take over half of their
 * room. */
bool streams_check(struct cluster *cluster, bool *is_crowded, struct error *error);

/* Deletes the parcels and the state and makes them anew as they were set up, since only that takes
 * old messages out of the servers' files. Call streams_prepare next. It fails with ERROR_NOT_READY
 * while a server is away, when they could not be made again. */
bool streams_renew(struct cluster *cluster, struct error *error);

/* A parcel as it came. */
struct delivery {
    natsMsg *message;
    const char *gate; /* from its subject, for which the servers' permissions vouch */
    double sent_s;
    uint64_t times; /* that it has been delivered, from 1 */
};

typedef VEC(struct delivery) deliveries;

/* Waits a moment for the first. `*waiting` is how many more the stream has. */
bool streams_fetch(struct cluster *cluster, deliveries *fetched, uint64_t *waiting,
                   struct error *error);

#endif
