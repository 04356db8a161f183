/* Putting the operator's orders into effect, at the start and on SIGHUP. */
#ifndef DAEMON_RELOAD_H
#define DAEMON_RELOAD_H

#include "daemon/server.h"

/* Empties the orders. What only a restart can change stays as it is. */
void reload_obey(struct server *server, struct orders *orders);
/* Reads the orders again. If they are bad, it logs why and changes nothing. */
void reload_orders(struct server *server, const struct arguments *arguments);

#endif
