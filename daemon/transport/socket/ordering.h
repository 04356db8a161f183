/* Keeps a client's examples in order when the database fails.
 *
 * After a batch is refused, whatever the client had already sent behind it must be refused too, or
 * it would be learned ahead of the repeats. So each request carries the number of refused batches
 * that its client can know of, and the writer turns away those that are behind. */
#ifndef DAEMON_TRANSPORT_SOCKET_ORDERING_H
#define DAEMON_TRANSPORT_SOCKET_ORDERING_H

#include <stdbool.h>
#include <stdint.h>

/* One for each connection. Zero-initialise. */
struct ordering {
    uint32_t failures_seen;
    bool had_more;       /* further requests had arrived when the last replies went out */
    uint64_t give_up_ms; /* 0 until a request has come that is behind */
};

/* Call these only while `failures_seen` is behind the writer's count. `is_idle` says that the
 * daemon holds no request of this client's unanswered. */
void ordering_note_replies(struct ordering *ordering, int socket, bool is_idle);
void ordering_note_requests(struct ordering *ordering, int socket, bool is_idle, uint32_t failures,
                            uint64_t now_ms);

#endif
