/* The settings of a fleet, checked, and as libnats takes them. */
#ifndef DAEMON_FLEET_SETTINGS_H
#define DAEMON_FLEET_SETTINGS_H

#include <nats/nats.h>

#include "config/config.h"

enum { MOST_NAME_BYTES = 63 };

/* It looks up no name and opens no connection. */
bool fleet_check_settings(const struct fleet_config *config, struct error *error);

/* Whether it can be one word of a subject, and a part of a stream's name. */
bool fleet_is_name(const char *name);

int fleet_replicas(const struct fleet_config *config);

/* Sets the servers, the credentials and TLS. The files are read anew at each call. */
bool fleet_set_options(const struct fleet_config *config, natsOptions *options,
                       struct error *error);

#endif
