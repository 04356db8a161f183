/* The process from start to stop: its threads, its signals, and what it tells systemd. */
#ifndef DAEMON_PROCESS_H
#define DAEMON_PROCESS_H

#include "daemon/settings.h"

/* Reads the settings, and serves until SIGTERM or SIGINT. A reload reads them again. */
bool process_run(const struct arguments *arguments, struct error *error);

#endif
