/* Accepts clients, on the sockets that systemd passed or else at the configured addresses. */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include "daemon/server.h"

bool listener_open(struct server *server, struct error *error);
/* Removes the socket's file, unless it is systemd's. */
void listener_close(struct server *server);

#endif
