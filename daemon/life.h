/* The process from start to stop: its threads, its signals, and what it tells systemd. */
#ifndef DAEMON_LIFE_H
#define DAEMON_LIFE_H

#include "daemon/orders.h"

/* Serves until SIGTERM or SIGINT. It may empty the orders. A reload reads `arguments` again. */
bool life_run(const struct arguments *arguments, struct orders *orders, struct error *error);

#endif
