/* HTTP on one address, through libmicrohttpd on the loop's thread. */
#ifndef DAEMON_TRANSPORT_HTTP_HTTP_H
#define DAEMON_TRANSPORT_HTTP_HTTP_H

#include <poll.h>

#include "daemon/access/tokens.h"
#include "daemon/ops/ops.h"

enum { HTTP_MAX_CLIENTS = 64 };

/* Set `server` and `tokens`, and zero the rest. It must outlast the loop. */
struct http {
    struct server *server;
    const tokens *tokens;
    struct MHD_Daemon *daemon; /* NULL unless it is open */
    struct sockaddr_storage address;
    uv_poll_t poll; /* on the one epoll descriptor that the library keeps its sockets behind */
    uv_timer_t timer;
    VEC(struct exchange *) awaiting;
    VEC(struct pollfd) clients;
    uint64_t swept_ms;
    bool has_lost_client; /* during this run */
};

/* Takes over a listening descriptor. */
bool http_open(struct http *http, int descriptor, struct error *error);
/* Sends the replies that are ready, and drops the rest. */
void http_close(struct http *http);

#endif
