#include "daemon/transport/socket/ordering.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

/* A client that ignores refusals and never pauses must not be shut out for ever. */
enum { GIVE_UP_AFTER_MS = 2000 };

static bool has_bytes(int socket, unsigned long queue)
{
    int bytes = 0;
    return ioctl(socket, queue, &bytes) == 0 && bytes > 0;
}

void ordering_note_replies(struct ordering *ordering, int socket, bool is_idle)
{
    ordering->had_more = !is_idle || has_bytes(socket, SIOCINQ);
}

void ordering_note_requests(struct ordering *ordering, int socket, bool is_idle, uint32_t failures,
                            uint64_t now_ms)
{
    if (ordering->give_up_ms == 0) {
        ordering->give_up_ms = now_ms + GIVE_UP_AFTER_MS;
    }
    bool has_read_all = is_idle && !ordering->had_more && !has_bytes(socket, SIOCOUTQ);
    if (has_read_all || now_ms >= ordering->give_up_ms) {
        *ordering = (struct ordering){.failures_seen = failures};
    }
}
