/* The messages between a hub and its gates. Each starts with a mark, a version and its kind, which
 * no release may move. docs/fleet.md says where each goes. */
#ifndef FLEET_MESSAGE_H
#define FLEET_MESSAGE_H

#include "fleet/edition.h"
#include "fleet/status.h"

/* Raise it when the layout of a message changes, or of an item or a part, or of anything in them.
 */
enum { FLEET_VERSION = 1 };

/* The values are sent. */
enum message_kind {
    MESSAGE_PARCEL,
    MESSAGE_RECEIPT,
    MESSAGE_MANIFEST,
    MESSAGE_PIECE,
    MESSAGE_LEASE
};

/* Some of a content that may be too long for one message. */
struct slice {
    uint64_t digest; /* of the whole */
    uint64_t total, offset;
    struct buffer bytes;
};

/* From a gate: its items after `previous`, up to `last`. With none, it is a sign of life. */
struct parcel {
    uint64_t identity; /* of the gate's database */
    uint64_t round;    /* changes whenever the gate goes back to send again */
    uint64_t previous, last;
    uint64_t erased; /* the last erasure that they reflect */
    struct gate_status status;
    struct slice slice;
};

/* A name that the hub has erased, and that some gate may still have. */
struct order {
    uint64_t number; /* these rise even if the hub is restored */
    uint64_t seq;    /* in the hub's log, for the alias */
    char *name;
};

typedef VEC(struct order) order_list;

/* To a gate. The cluster does not store it. */
struct fleet_receipt {
    uint64_t identity;
    uint64_t received;      /* the last item that the hub has committed */
    uint64_t refused_round; /* which had a gap, so the gate is to go back */
    uint64_t manifest;      /* the digest of the latest */
    order_list orders;
    char *problem; /* with the gate's parcels, or NULL */
};

struct listing {
    char *detector;
    uint64_t position; /* of the hub's latest observation */
    uint64_t digests[PARTS];
};

/* What the hub serves. Its parts are stored in slices, each a MESSAGE_PIECE. */
struct manifest {
    uint64_t run;         /* of the hub */
    uint64_t seq, erased; /* the last entry and the last order that the parts reflect */
    VEC(struct listing) listings;
};

/* Says which hub has the fleet. */
struct lease {
    uint64_t identity, run;
    uint64_t seq; /* of its last entry */
    bool is_released;
};

struct fleet_message {
    enum message_kind kind;
    union {
        struct parcel parcel;
        struct fleet_receipt receipt;
        struct manifest manifest;
        struct slice piece;
        struct lease lease;
    };
};

/* Replaces the bytes. It borrows the message. */
void message_write(struct fleet_message *message, struct buffer *out);

/* Fails with ERROR_CONFLICT if it is of another version, and otherwise with ERROR_DAMAGED. There is
 * then nothing to free. */
bool message_read(enum message_kind kind, const void *bytes, size_t length,
                  struct fleet_message *message, struct error *error);

void message_free(struct fleet_message *message);
void orders_free(order_list *orders);

/* The slice that follows `slice`, or with a zeroed one the first. It borrows from `whole`. */
struct slice slice_next(const struct buffer *whole, struct slice slice, size_t most_bytes);

static inline bool slice_is_last(const struct slice *slice)
{
    return slice->offset + slice->bytes.length >= slice->total;
}

/* Adds the slice to those before it. False if it does not follow them, or ends a wrong whole. */
bool slice_join(const struct slice *slice, struct buffer *whole);

#endif
