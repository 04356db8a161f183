/* Every way in which requests arrive. A new transport adds its state and its calls here. */
#ifndef DAEMON_TRANSPORT_TRANSPORTS_H
#define DAEMON_TRANSPORT_TRANSPORTS_H

#include "daemon/transport/http/http.h"
#include "daemon/transport/mqtt/mqtt.h"
#include "daemon/transport/socket/socket.h"

/* It must outlast the loop. */
struct transports {
    struct socket_transport socket;
    const tokens *tokens;
    VEC(struct http *) http; /* one for each address */
    struct mqtt mqtt;
};

/* Borrows all three. It opens nothing. */
void transports_init(struct transports *transports, struct server *server, const grants *accounts,
                     const tokens *known);
/* On the sockets that systemd passed, or else at the configured addresses. */
bool transports_open(struct transports *transports, const struct config *config,
                     struct error *error);
/* Fails if HTTP is served beyond loopback and there would be no tokens. */
bool transports_check_exposure(const struct transports *transports, bool has_tokens,
                               struct error *error);
/* Runs the loop until the last replies have gone out. Close the socket's listeners first. */
void transports_close(struct transports *transports);
/* Once the loop is closed. */
void transports_free(struct transports *transports);

#endif
