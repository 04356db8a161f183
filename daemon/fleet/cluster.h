/* The connection to NATS. Its calls block for a few seconds at most, and only the fleet's thread
 * makes them.
 *
 *   PREFIX.parcels.GATE     the stream PREFIX_parcels, a work queue that the hub consumes
 *   PREFIX.receipts.GATE    plain messages, which nothing stores
 *   PREFIX_state            a bucket with the manifest and the pieces of the hub's state
 *   PREFIX_lease            a bucket with the lease */
#ifndef DAEMON_FLEET_CLUSTER_H
#define DAEMON_FLEET_CLUSTER_H

#include <stdatomic.h>

#include "daemon/fleet/settings.h"
#include "fleet/message.h"

#define BUCKET_STATE "state"
#define BUCKET_LEASE "lease"
#define KEY_MANIFEST "manifest"

struct cluster {
    struct fleet_config config;
    atomic_bool is_stopping; /* which any thread may set, to cut long transfers short */
    natsConnection *connection;
    jsCtx *stream_context;
    natsSubscription *subscription; /* a gate's to its receipts, or the hub's to the parcels */
    struct buffer scratch;
};

/* A name in the cluster, by value. */
struct subject {
    char text[256];
};

__attribute__((format(printf, 1, 2))) struct subject subject_of(const char *format, ...);

/* Does nothing while there is a connection. It sets `*is_new` if it makes one. */
bool cluster_connect(struct cluster *cluster, bool *is_new, struct error *error);
void cluster_close(struct cluster *cluster);

/* Whether a call of libnats succeeded. `doing` follows "cannot". */
bool cluster_check(const struct cluster *cluster, natsStatus status, const char *doing,
                   struct error *error);

/* The most that a slice should have. */
size_t cluster_slice_bytes(const struct cluster *cluster);

/* Both borrow the message. A parcel is sent once the stream has it. */
bool cluster_send_parcel(struct cluster *cluster, struct fleet_message *parcel,
                         struct error *error);
bool cluster_send_receipt(struct cluster *cluster, const char *gate, struct fleet_message *receipt,
                          struct error *error);

/* Appends a key's latest value. Its revision is 0 if it has none. */
bool cluster_get(struct cluster *cluster, const char *bucket, const char *key, struct buffer *value,
                 uint64_t *revision, struct error *error);

/* If `revision` is not NULL, it fails unless the key still has that one. */
bool cluster_put(struct cluster *cluster, const char *bucket, const char *key,
                 struct fleet_message *message, const uint64_t *revision, struct error *error);

/* A part of a detector's edition, in pieces. Getting one fails if it is being replaced. */
bool cluster_put_part(struct cluster *cluster, const char *detector, size_t part,
                      const struct buffer *bytes, struct error *error);
bool cluster_get_part(struct cluster *cluster, const char *detector, size_t part,
                      struct buffer *bytes, struct error *error);

#endif
