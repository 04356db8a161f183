/* Putting the operator's orders into effect, at the start and on SIGHUP. */
#ifndef DAEMON_RELOAD_H
#define DAEMON_RELOAD_H

#include "daemon/server.h"

/* Empties the orders. What only a restart can change stays as it is. */
void server_obey(struct server *server, struct orders *orders);
/* Reads the orders again. If they are bad, it logs why and changes nothing. */
void server_reload(struct server *server);

#endif
