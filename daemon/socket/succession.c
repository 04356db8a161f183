#include "daemon/socket/succession.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

/* A client that ignores refusals and never pauses must not be shut out for ever. */
enum { PATIENCE_MS = 2000 };

static bool has_bytes(int socket, unsigned long queue)
{
    int bytes = 0;
    return ioctl(socket, queue, &bytes) == 0 && bytes > 0;
}

void succession_note_replies(struct succession *succession, int socket, bool is_idle)
{
    succession->had_more = !is_idle || has_bytes(socket, SIOCINQ);
}

void succession_note_requests(struct succession *succession, int socket, bool is_idle,
                              uint32_t failures, uint64_t now_ms)
{
    if (succession->give_up_ms == 0) {
        succession->give_up_ms = now_ms + PATIENCE_MS;
    }
    bool has_read_all = is_idle && !succession->had_more && !has_bytes(socket, SIOCOUTQ);
    if (has_read_all || now_ms >= succession->give_up_ms) {
        *succession = (struct succession){.failures_seen = failures};
    }
}
