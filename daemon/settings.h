/* All that the operator has asked for: the settings, and the files and accounts that they name. It
 * is read and checked as a whole, so a reload takes effect entirely or not at all. */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include "config/arguments.h"
#include "config/learner.h"
#include "daemon/access/tokens.h"
#include "daemon/transport/mqtt/broker.h"

struct daemon_settings {
    struct setup setup;
    VEC(struct texts) texts; /* by detector, as in the setup */
    grants grants;
    tokens tokens;
    struct broker broker;
};

extern const struct usage DAEMON_USAGE;

/* Only the settings that the command line asks for. */
bool daemon_settings_read_setup(struct setup *setup, const struct arguments *arguments,
                                struct error *error);
/* On failure there is nothing to free. */
bool daemon_settings_read(struct daemon_settings *settings, const struct arguments *arguments,
                          struct error *error);
void daemon_settings_free(struct daemon_settings *settings);

#endif
