/* Keeps a client's replies in the order of its requests, though the workers' come late. Only the
 * loop's thread may call. */
#ifndef DAEMON_TRANSPORT_SOCKET_OUTBOX_H
#define DAEMON_TRANSPORT_SOCKET_OUTBOX_H

#include "daemon/work/job.h"

/* Zero-initialise. It must not move while a reply is awaited. */
struct outbox {
    struct buffer ready;       /* to be sent now; the owner takes from it */
    struct slot *first, *last; /* the places of the awaited replies */
    size_t awaited;
    size_t held_bytes; /* behind each slot but the last */
    bool has_news;     /* a reply has come since the owner cleared this */
};

/* Where to append a line that exists already. */
struct buffer *outbox_tail(struct outbox *outbox);
/* Keeps the next place for a reply. The awaiter is freed by its delivery, which may come after
 * outbox_free. */
struct awaiter *outbox_await(struct outbox *outbox);
/* Of the lines that are ready or wait their turn. */
size_t outbox_bytes(const struct outbox *outbox);
void outbox_free(struct outbox *outbox);

#endif
