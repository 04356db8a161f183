/* The process from start to stop: its threads, its signals, and what it tells systemd. */
#ifndef DAEMON_PROCESS_H
#define DAEMON_PROCESS_H

#include "daemon/settings.h"

/* Serves until SIGTERM or SIGINT. It may empty the settings. A reload reads `arguments` again. */
bool process_run(const struct arguments *arguments, struct daemon_settings *settings,
                 struct error *error);

#endif
