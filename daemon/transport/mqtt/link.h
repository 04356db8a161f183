/* One connection to the broker: a libmosquitto client, driven by the loop. It is not reconnected,
 * but closed and replaced.
 *
 * The client sends nothing, not even an acknowledgement, until link_write is called. Only the
 * loop's thread may call. */
#ifndef DAEMON_TRANSPORT_MQTT_LINK_H
#define DAEMON_TRANSPORT_MQTT_LINK_H

#include <mosquitto.h>
#include <stdatomic.h>
#include <uv.h>

#include "daemon/transport/mqtt/broker.h"

/* How many unacknowledged messages the broker may send. It holds them for us, where a longer queue
 * behind them would be cut. */
enum { LINK_WINDOW = 32768 };

struct link {
    struct mosquitto *client; /* its callbacks get the link */
    void *owner;
    bool is_accepted, has_session; /* as the broker answered */
    uint16_t window;               /* how many unconfirmed messages it takes, at QoS 1 */
    bool is_readable;              /* until the owner finds that a read brings nothing */
    char problem[512];             /* why it has failed, or "" */

    struct broker broker;
    bool keeps_session, is_dialled;
    char detail[256];       /* the library's first complaint */
    atomic_bool has_parted; /* set by whichever of the dialling thread and link_close is first */
    int descriptor;         /* our own copy, or -1 while it is being dialled */
    int events;
    uv_poll_t poll;
    void (*wake)(void *context);
    void *context;
};

/* The caller may then set the client's callbacks and will. With `keeps_session`, the broker holds
 * its messages while it is away. `suffix` is added to the client id. */
struct link *link_new(const struct broker *broker, const char *suffix, bool keeps_session,
                      void *owner);
/* The first call starts to connect, on a thread, since the library blocks for that. Leave the link
 * alone until a later call gives true. It may then have a problem. If not, `wake` is called for the
 * events that link_watch asks for. */
bool link_is_open(struct link *link, uv_loop_t *loop, void (*wake)(void *), void *context);
void link_watch(struct link *link, bool reading, bool writing);

/* These do nothing once the link has a problem. Reading takes in about one packet. */
void link_read(struct link *link);
void link_write(struct link *link);
/* Call it every second. */
void link_keep_alive(struct link *link);

/* Sends all that is queued and has the broker publish the will. Blocks briefly for it to hang up.
 */
void link_say_goodbye(struct link *link);
/* Drops what is queued. The link is freed later. NULL is allowed. */
void link_close(struct link *link);

#endif
